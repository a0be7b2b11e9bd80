/* The player: its controls and keys, and the one tick that the map, the panel, the lanes and the transcripts all show. */
crewrift.replay.player = (() => {
  const { element } = crewrift;
  const { time: { SECOND, clock }, panel: { holding, setText } } = crewrift.replay;
  const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
  const LEAD_IN = 3 * SECOND; // how long before its moment a link opens
  const TOLD_FOR = 8 * SECOND; // of watching, after which a moment's sentence goes
  const WORDS_EVERY = 250; // milliseconds of playing between two updates of the words and the slider
  const PHONE = 560; // pixels of the player's width, under which the map follows the chosen seat
  const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");
  const KEYS = "Keys: Space plays, ← → move 2 s, P and N step between moments, − + set the speed, F follows, 0 to 9 choose a seat.";

  /** Make a player of a figure. It gives `state` and `restore` for Back, and `open` for a link to a moment. */
  function start(figure, data) {
    const game = crewrift.replay.game.of(data);
    const { time } = game;
    const episode = figure.closest("section, article");
    let tick = game.start;
    let chosen = game.chosen;
    let awaited = null; // the moment that a link or a step named, which is told until it has passed
    let follows = null; // until the reader chooses, it goes by the player's width
    let frameRequest = null;

    /* The parts */

    const map = game.bounds && crewrift.replay.map.of(game, choose);
    const panel = crewrift.replay.panel.of(game, { onChoose: choose, onSeek: seek });
    const button = (textContent, key, onclick, more) => element("button", { type: "button", textContent, onclick, ariaKeyShortcuts: key, ...more });
    const play = button("Play", "Space", toggle, { className: "play" });
    const follow = button("Follow", "F", toggleFollowing, { hidden: !map });
    const speed = element("select", { ariaLabel: "Speed" });
    speed.append(...SPEEDS.map((times) => new Option(`${times}×`, times, false, times === 1)));
    const now = element("output", { ariaLive: "off" });
    const slider = element("input", { type: "range", min: 0, max: time.length, step: "any", ariaLabel: "Time" });
    slider.oninput = () => seek(Math.round(time.tickAt(slider.valueAsNumber)));
    const notches = element("div", { className: "notches" });
    const steps = [button("‹ Moment", "P", () => step(-1), { ariaLabel: "Previous moment" }), button("Moment ›", "N", () => step(1), { ariaLabel: "Next moment" })];
    const controls = holding("div", { className: "controls" }, holding("div", { className: "scrubber" }, notches, slider), play, ...steps, speed, follow);
    figure.prepend(holding("div", { className: map ? "stage" : "stage no-map" }, panel.sentence, ...(map ? [map.element] : []), now, controls, panel.lower));
    const key = game.key.map(([className, meaning]) => holding("span", {}, element("i", { className }), meaning));
    figure.querySelector("figcaption").prepend(holding("div", { className: "key" }, ...key), element("span", { className: "keys", textContent: KEYS }));

    const transcripts = [...episode.querySelectorAll(".transcript")].map((place, index) => {
      const transcript = crewrift.replay.panel.transcript(game, game.meetings[index], (lineTick) => {
        seek(lineTick);
        reveal();
      });
      place.replaceChildren(transcript.element);
      return transcript;
    });
    const lanes = crewrift.replay.lanes.of(episode, game, (played, slot) => {
      choose(slot);
      seek(Math.round(time.tickOfPlay(played)));
    });

    /* Showing a tick */

    /** The chosen seat's moments, and those that concern the whole game. */
    const moments = () => game.moments.filter((moment) => moment.slot === chosen || moment.major);

    function momentToTell() {
      const age = (moment) => time.positionAt(tick) - time.positionAt(moment.tick + moment.ticks);
      if (awaited && age(awaited) < LEAD_IN) return awaited;
      const past = moments().filter((moment) => moment.tick <= tick && age(moment) < TOLD_FOR);
      return past.findLast((moment) => moment.tick === past.at(-1).tick && moment.slot === chosen) ?? past.at(-1) ?? moments().find((moment) => moment.tick > tick);
    }

    /** What moves. With reduced motion it moves only as often as the words change. */
    function showMotion() {
      map?.show(tick, chosen, prefersCalm.matches);
      lanes.show(time.playedAt(tick), chosen);
    }

    function show() {
      showMotion();
      panel.show(tick, chosen, momentToTell(), Boolean(frameRequest));
      for (const transcript of transcripts) transcript.show(tick);
      slider.value = time.positionAt(tick);
      slider.ariaValueText = clock(tick);
      setText(now, `${clock(tick)} · tick ${Math.floor(tick)}`);
    }

    function drawNotches() {
      function notch(className, from, to) {
        const [left, right] = [from, to].map((each) => (100 * time.positionAt(each)) / time.length);
        return element("i", { className, style: `left: ${left}%; width: ${right - left}%` });
      }
      notches.replaceChildren(
        ...game.meetings.map((meeting) => notch("in-meeting", meeting.tick, meeting.end)),
        ...moments().map((moment) => notch(moment.slot === chosen ? "own" : "", moment.tick, moment.tick)),
      );
    }

    const isFollowing = () => follows ?? figure.clientWidth < PHONE;

    function fit() {
      follow.ariaPressed = isFollowing();
      map?.fit(isFollowing());
      show();
    }

    /* What the reader can do */

    function seek(to, moment = null) {
      tick = Math.min(Math.max(to, game.start), game.end);
      awaited = moment;
      show();
    }

    function choose(slot) {
      if (game.seats[slot]) chosen = slot;
      drawNotches();
      show();
    }

    function step(direction) {
      pause();
      const moment = direction > 0 ? moments().find((each) => each.tick > tick) : moments().findLast((each) => each.tick < tick);
      seek(moment?.tick ?? (direction > 0 ? game.end : game.start));
    }

    function pause() {
      cancelAnimationFrame(frameRequest);
      frameRequest = null;
      play.textContent = "Play";
      figure.classList.remove("playing");
    }

    function toggle() {
      if (frameRequest) {
        pause();
        return seek(Math.floor(tick), awaited);
      }
      if (tick >= game.end) seek(game.start);
      play.textContent = "Pause";
      figure.classList.add("playing");
      let before;
      let lastShown = 0;
      frameRequest = requestAnimationFrame(function advance(milliseconds) {
        const seconds = Math.min((milliseconds - (before ?? milliseconds)) / 1000, 0.5); // a hidden tab gets no frames
        before = milliseconds;
        tick = time.tickAt(time.positionAt(tick) + seconds * SECOND * speed.value);
        if (tick < game.end && figure.isConnected) frameRequest = requestAnimationFrame(advance);
        else pause();
        if (!frameRequest || milliseconds - lastShown >= WORDS_EVERY * (prefersCalm.matches ? 2 : 1)) {
          lastShown = milliseconds;
          show();
        } else if (!prefersCalm.matches) showMotion();
      });
    }

    function toggleFollowing() {
      follows = !isFollowing();
      fit();
    }

    const skip = (ticks) => seek(Math.round(time.tickAt(time.positionAt(tick) + ticks)), awaited);
    const changeSpeed = (by) => (speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), SPEEDS.length - 1));
    const reveal = () => {
      figure.scrollIntoView({ block: "start" });
      figure.focus({ preventScroll: true });
    };
    const actions = {
      " ": toggle,
      arrowleft: () => skip(-2 * SECOND),
      arrowright: () => skip(2 * SECOND),
      home: () => seek(game.start),
      end: () => seek(game.end),
      p: () => step(-1),
      n: () => step(1),
      "-": () => changeSpeed(-1),
      "+": () => changeSpeed(1),
      "=": () => changeSpeed(1),
      f: toggleFollowing,
    };
    figure.tabIndex = 0;
    figure.onkeydown = (event) => {
      const action = /^\d$/.test(event.key) ? () => choose(Number(event.key)) : actions[event.key.toLowerCase()];
      const pressesAControl = event.key === " " && event.target.matches("button, select");
      if (!action || pressesAControl || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation(); // the theme has its own uses for N, P and F
      action();
    };

    /** Go to a few seconds before a moment, with its seat chosen and its sentence told. */
    function open({ tick: at, seat }) {
      pause();
      choose(seat);
      const named = moments().filter((moment) => moment.tick === at);
      seek(at - LEAD_IN, named.findLast((moment) => moment.slot === chosen) ?? named.at(-1));
    }

    function restore(state) {
      ({ follows } = state);
      speed.value = state.speed;
      choose(state.chosen);
      seek(state.tick, game.moments[state.awaited]);
      fit();
    }

    fit();
    open({ tick: game.opening, seat: chosen });
    new ResizeObserver(fit).observe(figure);
    const state = () => ({ tick: Math.floor(tick), chosen, follows, speed: speed.value, awaited: game.moments.indexOf(awaited) });
    return { open, reveal, state, restore };
  }

  return { start };
})();
