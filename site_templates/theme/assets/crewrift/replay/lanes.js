/* The player's cursor on the lanes. It lies over the chart, since Vega could not redraw that for every frame. */
crewrift.replay.lanes = (() => {
  const { element } = crewrift;

  /** `onPick` gets the time played and the seat at a place where the reader taps the lanes. */
  function of(episode, game, onPick) {
    const figure = episode.querySelector(".lanes figure");
    const cursor = element("div", { className: "cursor" });
    const band = element("div", { className: "band" });
    let latest, x, left, top, laneHeight;

    function show(played, chosen) {
      latest = [played, chosen];
      if (!x) return;
      cursor.style.transform = `translate(${left + x(played)}px, ${top}px)`;
      band.style.transform = `translate(${left}px, ${top + chosen * laneHeight}px)`;
    }

    /** Take the chart's measurements, each time that it has been drawn. */
    function attach() {
      const { view } = figure.embedded;
      const canvas = figure.querySelector(".canvas");
      [left, top] = view.origin().map((offset) => offset + view.padding().left);
      x = view.scale("x");
      laneHeight = view.height() / game.seats.length;
      cursor.style.height = `${view.height()}px`;
      Object.assign(band.style, { width: `${view.width()}px`, height: `${laneHeight}px` });
      canvas.append(band, cursor);
      canvas.onclick = ({ clientX, clientY }) => {
        const box = canvas.getBoundingClientRect();
        const slot = Math.floor((clientY - box.top - top) / laneHeight);
        if (game.seats[slot]) onPick(clientX - box.left < left ? latest[0] : x.invert(clientX - box.left - left), slot);
      };
      if (latest) show(...latest);
    }

    figure?.addEventListener("drawn", attach);
    if (figure?.querySelector(".canvas[role=img]")) attach();
    return { show };
  }

  return { of };
})();
