/* The map: its floor, the players on it, and the view that follows one of them. replay.css gives every mark its shape.
   A frame only moves layers, since laying them out again would be too slow on a phone. */
crewrift.replay.map = (() => {
  const { element, replay: { marks } } = crewrift;

  /** The map of a game. `onChoose` gets the slot of a player that the reader taps. */
  function of(game, onChoose) {
    const [left, top, width, height] = game.bounds;
    const world = element("div", { className: "world" });
    const frame = element("div", { className: "map", role: "img", ariaLabel: "The map, which the list of seats describes" }, world);
    const [fixed, passing, canvas] = [element("div"), element("div"), element("canvas")];
    const players = game.seats.map((seat, slot) => {
      const className = `player ${seat.role} ${seat.own ? "own" : ""}`;
      const player = element("div", { className, title: seat.name, onclick: () => onChoose(slot) }, slot);
      player.dataset.color = seat.color;
      return player;
    });
    frame.style.setProperty("--aspect", width / height);
    world.innerHTML = `<svg viewBox="${game.bounds.map(Number)}"><path class="ground"/></svg>`;
    world.querySelector("path").setAttribute("d", game.floor);
    world.append(fixed, canvas, passing, ...players);

    let scale; // screen pixels for one of the game's. Marks are not scaled, so they can be read on any map
    let view, marksShown, colors;
    const onScreen = ({ x, y }) => [(x - left) * scale, (y - top) * scale];
    const move = (node, [x, y]) => (node.style.transform = `translate(${x}px, ${y}px)`);

    function mark({ kind, place, text = "", color = "" }) {
      const [x, y] = onScreen(place);
      const node = element("i", { className: kind, style: `left: ${x}px; top: ${y}px` }, text);
      if (color) node.dataset.color = color;
      return node;
    }

    /** Take the frame's size. A map that follows a seat is magnified, and any other is whole. */
    function fit(following) {
      frame.classList.toggle("following", following);
      view = [frame.clientWidth, frame.clientHeight];
      const whole = Math.min(view[0] / width, view[1] / height);
      scale = following ? Math.max(2 * whole, game.hasPositions ? 1 : 0.75) : whole;
      frame.classList.toggle("tiny", scale < 0.5);
      world.style.cssText = `width: ${width * scale}px; height: ${height * scale}px`;
      canvas.style.width = `${view[0]}px`;
      [canvas.width, canvas.height] = view.map((size) => size * devicePixelRatio);
      const names = game.rooms.map(({ name, x, y, w }) => ({ kind: "room", text: name, place: { x: x + w / 2, y } }));
      fixed.replaceChildren(...game.fixtures.map((place) => mark({ kind: place.kind, place })), ...names.map(mark));
      marksShown = null;
    }

    /** The corner of the view that has a place as near its middle as the map's edges allow. */
    function cornerFor(place) {
      return onScreen(place).map((middle, axis) => {
        const spare = [width, height][axis] * scale - view[axis];
        return spare <= 0 ? spare / 2 : Math.min(Math.max(middle - view[axis] / 2, 0), spare);
      });
    }

    /** A `quick` frame moves the players and the view, and leaves the rest as it is. */
    function show(tick, chosen, quick) {
      const now = game.time.meetingAt(tick)?.tick ?? tick; // nothing moves during a meeting
      const places = players.map((_, slot) => game.placeOf(slot, now));
      places.forEach((place, slot) => place && move(players[slot], onScreen(place)));
      const corner = cornerFor(places[chosen] ?? game.placeOf(chosen, game.seats[chosen].death - 1) ?? { x: left, y: top });
      move(world, corner.map((offset) => -offset));
      if (quick) return;

      players.forEach(({ classList }, slot) => {
        classList.toggle("absent", !places[slot]);
        classList.toggle("ghost", game.isDead(slot, now));
        classList.toggle("chosen", slot === chosen);
      });
      const wanted = [...marks.at(game, now, chosen)];
      if (JSON.stringify(wanted) !== marksShown) passing.replaceChildren(...wanted.map(mark));
      marksShown = JSON.stringify(wanted);

      move(canvas, corner);
      const pen = canvas.getContext("2d");
      pen.reset();
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.translate(-corner[0], -corner[1]);
      colors ??= players.map((player) => getComputedStyle(player).getPropertyValue("--seat"));
      if (game.hasPositions) marks.drawLines(pen, game, { tick: now, chosen, onScreen, colors });
    }

    return { element: frame, fit, show };
  }

  return { of };
})();
