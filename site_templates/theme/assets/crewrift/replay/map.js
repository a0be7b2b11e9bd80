/* The map: a floor that is drawn once, and over it whatever there is to see at a tick. Colours are in replay.css. */
crewrift.replay.map = (() => {
  const { element } = crewrift;
  const { SECOND } = crewrift.replay.time;
  const TRAIL = 1.5 * SECOND;
  const CHOSEN_TRAIL = 8 * SECOND;
  const AFTERGLOW = 3 * SECOND; // for which a kill, a vent or the end of a task stays marked
  const LABELLED = ["kill", "vent", "report", "button"];
  const SHAPES = {
    crew: "M-9,0a9,9 0 1 0 18,0a9,9 0 1 0 -18,0Z",
    imposter: "M0,-12L12,0L0,12L-12,0Z",
    ring: "M-14,0a14,14 0 1 0 28,0a14,14 0 1 0 -28,0Z",
    progress: "M0,-18a18,18 0 0 1 0,36a18,18 0 0 1 0,-36",
    body: "M-8,-4l4,-4l4,4l4,-4l4,4l-4,4l4,4l-4,4l-4,-4l-4,4l-4,-4l4,-4Z",
    kill: "M0,-28l6,14l14,-6l-6,14l14,6l-14,6l6,14l-14,-6l-6,14l-6,-14l-14,6l6,-14l-14,-6l14,-6l-6,-14l14,6Z",
    station: "M-3,-3h6v6h-6Z",
    pending: "M-5,-5h10v10h-10Z",
    vent: "M-6,-4h12v8h-12ZM-2,-4v8M2,-4v8",
    button: "M-5,0a5,5 0 1 0 10,0a5,5 0 1 0 -10,0ZM-1,0h2",
  };

  function svg(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  /** The map of a game. `onChoose` gets the slot of a player that the reader taps. */
  function of(game, onChoose) {
    const floor = svg("svg", { class: "floor" });
    const action = svg("svg", { class: "action" });
    const world = element("div", { className: "world" });
    const frame = element("div", { className: "map", role: "img", ariaLabel: "The map. The list of seats says what it shows." });
    world.append(floor, action);
    frame.append(world);
    const [left, top, width, height] = game.bounds;
    frame.style.setProperty("--aspect", width / height);
    let scale = 0; // screen pixels for one of the game's
    let view = { width: 0, height: 0 };

    // Places are scaled and marks are not, so that they can be read at any size of map.
    const xy = ({ x, y }) => `${((x - left) * scale).toFixed(1)},${((y - top) * scale).toFixed(1)}`;
    const at = (place) => `translate(${xy(place)})`;
    const mark = (shape, place, more) => svg("path", { class: shape, d: SHAPES[shape], transform: at(place), ...more });
    const line = (name, points, more) => svg("path", { class: name, d: `M${points.map(xy).join("L")}`, ...more });
    const tinted = (slot) => ({ "data-color": game.seats[slot].color });

    function drawFloor() {
      Object.assign(world.style, { width: `${width * scale}px`, height: `${height * scale}px` });
      const outlines = game.outlines.map((corners) => `M${corners.join(" ")}Z`).join("");
      floor.replaceChildren(svg("path", { class: "ground", d: outlines, transform: `scale(${scale}) translate(${-left},${-top})` }));
      for (const fixture of game.fixtures) floor.append(mark(fixture.kind, fixture));
      for (const name of world.querySelectorAll(".room")) name.remove();
      for (const room of game.rooms) {
        const name = element("span", { className: "room", textContent: room.name });
        Object.assign(name.style, { left: `${(room.x - left) * scale}px`, top: `${(room.y - top) * scale}px`, width: `${room.w * scale}px` });
        action.before(name);
      }
    }

    function* trails(tick, chosen, calm) {
      for (const slot of game.seats.keys()) {
        if (slot !== chosen && (calm || game.isDead(slot, tick))) continue;
        const points = game.trailOf(slot, tick, slot === chosen ? CHOSEN_TRAIL : TRAIL);
        if (points.length > 1) yield line("trail", points, tinted(slot));
      }
    }

    function* sightLines(tick, chosen) {
      for (const { slot, target, body } of game.sightingsAt(tick)) {
        if (slot !== chosen) continue;
        const ends = [game.placeOf(slot, tick), body ? game.bodies.find((each) => each.slot === target) : game.placeOf(target, tick)];
        if (ends.every(Boolean)) yield line("sight", ends);
      }
    }

    /** The tasks that the chosen seat has yet to finish, and a ring that fills around each player who is at one. */
    function* tasks(tick, chosen) {
      for (const attempt of game.attempts) {
        if (attempt.slot === chosen && attempt.x !== null && attempt.tick + attempt.ticks > tick) yield mark("pending", attempt, tinted(chosen));
      }
      for (const attempt of game.attemptsAt(tick)) {
        const place = game.placeOf(attempt.slot, tick);
        const share = Math.min((tick - attempt.tick) / game.taskTicks, 1);
        if (place) yield mark("progress", place, { pathLength: 1, "stroke-dasharray": `${share} 1`, ...tinted(attempt.slot) });
      }
    }

    function* bodies(tick) {
      for (const body of game.bodies) {
        if (body.tick > tick || tick >= body.cleared) continue;
        if (tick < body.tick + AFTERGLOW) yield mark("kill", body);
        yield mark("body", body, tinted(body.slot));
      }
    }

    const isFresh = (happened, tick) => happened <= tick && tick < happened + AFTERGLOW;
    const justBefore = ({ slot, tick }) => game.placeOf(slot, tick - 0.01);

    function* ventJumps(tick) {
      for (const vent of game.moments) {
        if (vent.kind === "vent" && isFresh(vent.tick, tick)) yield line("jump", [justBefore(vent), game.placeOf(vent.slot, vent.tick)]);
      }
    }

    /** A word beside what has just happened: every kill, vent and call, and the end of each of the chosen seat's tasks. */
    function* labels(tick, chosen) {
      const label = (place, y, text) => svg("text", { class: "label", transform: at(place), y }, text);
      for (const moment of game.moments) {
        if (LABELLED.includes(moment.kind) && isFresh(moment.tick, tick)) yield label(justBefore(moment), moment.kind === "kill" ? 40 : -20, moment.kind);
      }
      const ended = game.attempts.findLast((attempt) => attempt.slot === chosen && isFresh(attempt.tick + attempt.ticks, tick));
      if (ended?.outcome) yield label(game.placeOf(chosen, ended.tick), 32, `task ${ended.outcome}`);
    }

    const players = game.seats.map((seat, slot) => {
      const shape = svg("path", { class: "token", d: SHAPES[seat.role === "imposter" ? "imposter" : "crew"] });
      const ring = seat.own ? [svg("path", { class: "ring", d: SHAPES.ring })] : [];
      const parts = [svg("title", {}, seat.name), ...ring, shape, svg("text", { y: 4 }, slot)];
      return Object.assign(svg("g", { class: "player", "data-slot": slot, ...tinted(slot) }, ...parts), { onclick: () => onChoose(slot) });
    });
    const [below, above] = [svg("g", {}), svg("g", {})];
    action.append(below, ...players, above);

    /** Take the frame's size. A map that follows a seat is magnified, and any other is whole. */
    function fit(following) {
      frame.classList.toggle("following", following);
      view = { width: frame.clientWidth, height: frame.clientHeight };
      const whole = Math.min(view.width / width, view.height / height);
      scale = following ? Math.max(2 * whole, game.hasPositions ? 1 : 0.75) : whole;
      frame.classList.toggle("tiny", scale < 0.5);
      drawFloor();
    }

    function centreOn(place) {
      const shift = (room, size, middle) => (size <= room ? (room - size) / 2 : Math.min(0, Math.max(room - size, room / 2 - middle)));
      world.style.translate = `${shift(view.width, width * scale, (place.x - left) * scale)}px ${shift(view.height, height * scale, (place.y - top) * scale)}px`;
    }

    /** Draw a tick. A `calm` map has no trails but the chosen seat's. */
    function show(tick, chosen, calm) {
      const now = game.time.meetingAt(tick)?.tick ?? tick; // nothing moves during a meeting
      players.forEach((player, slot) => {
        const place = game.placeOf(slot, now);
        player.style.display = place ? "" : "none";
        if (place) player.setAttribute("transform", at(place));
        player.classList.toggle("ghost", game.isDead(slot, now));
        player.classList.toggle("chosen", slot === chosen);
      });
      if (players[chosen].nextSibling !== above) above.before(players[chosen]);
      const movement = game.hasPositions ? [...trails(now, chosen, calm), ...sightLines(now, chosen), ...ventJumps(now)] : [];
      below.replaceChildren(...movement, ...tasks(now, chosen), ...bodies(now));
      above.replaceChildren(...(game.hasPositions ? labels(now, chosen) : []));
      const lastSeen = game.placeOf(chosen, now) ?? game.placeOf(chosen, game.seats[chosen].death - 1);
      centreOn(lastSeen ?? { x: left, y: top });
    }

    return { element: frame, fit, show };
  }

  /** A key to the marks that this game's map can have. */
  function legend(game) {
    const entries = [["token", "crew", "crew"], ["token", "imposter", "imposter"], ["ring", "ring", "the subject"], ["body", "body", "body"]];
    if (game.hasPositions) {
      entries.push(["token ghost", "crew", "ghost"], ["progress", "progress", "at a task"], ["pending", "pending", "a task that the chosen seat starts later"]);
      entries.push(["vent", "vent", "vent"], ["sight", "M-14,0h28", "whom the chosen seat sees"]);
    }
    const list = element("div", { className: "key" });
    for (const [name, shape, meaning] of entries) {
      const entry = element("span");
      const viewBox = ["vent", "pending"].includes(name) ? "-10 -10 20 20" : name === "progress" ? "-21 -21 42 42" : "-16 -16 32 32";
      entry.append(svg("svg", { viewBox, "aria-hidden": true }, svg("path", { class: name, d: SHAPES[shape] ?? shape })), meaning);
      list.append(entry);
    }
    return list;
  }

  return { of, legend };
})();
