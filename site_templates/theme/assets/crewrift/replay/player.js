/* The player: its controls and keys, and the one tick that the map, the panel, the lanes and the transcripts all show. */
crewrift.replay.player = (() => {
  const { element } = crewrift;
  const { SECOND, clock } = crewrift.replay.time;
  const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
  const LEAD_IN = 3 * SECOND; // how long before its moment a link opens
  const TOLD_FOR = 8 * SECOND; // of watching, after which a moment's sentence goes
  const WORDS_EVERY = 250; // milliseconds of playing between two updates of the words and the slider
  const PHONE = 560; // pixels of the player's width, under which the map follows the chosen seat
  const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");

  /** Make a player of a figure. Its `state` and `restore` serve the Back button. */
  function start(figure, data) {
    const game = crewrift.replay.game.of(data);
    const { time } = game;
    const episode = figure.closest("section, article");
    let tick = game.start;
    let chosen = game.chosen;
    let awaited = null; // the moment that a link named, which is told until it has passed
    let follows = null; // until the reader chooses, it goes by the player's width
    let frameRequest = null;

    /* The parts */

    const map = game.bounds && crewrift.replay.map.of(game, choose);
    const panel = crewrift.replay.panel.of(game, { onChoose: choose, onSeek: seek });
    const button = (text, onclick, more) => element("button", { onclick, ...more }, text);
    const play = button("Play", toggle, { className: "play" });
    const back = button("‹ Moment", () => step(-1), { ariaLabel: "Previous moment" });
    const onward = button("Moment ›", () => step(1), { ariaLabel: "Next moment" });
    const follow = button("Follow", toggleFollowing, { hidden: !map });
    const speeds = SPEEDS.map((times) => new Option(`${times}×`, times, false, times === 1));
    const speed = element("select", { ariaLabel: "Speed" }, ...speeds);
    const now = element("output", { ariaLive: "off" });
    const slider = element("input", { type: "range", max: time.length, step: "any", ariaLabel: "Time" });
    slider.oninput = () => seek(Math.round(time.tickAt(slider.valueAsNumber)));
    const notches = element("div", { className: "notches" });
    const scrubber = element("div", { className: "scrubber" }, notches, slider);
    const controls = element("div", { className: "controls" }, scrubber, play, back, onward, speed, follow);
    figure.prepend(element("div", { className: "stage" }, panel.sentence, map?.element ?? "", now, controls, panel.lower));
    const key = game.key.map(([className, meaning]) => element("span", {}, element("i", { className }), meaning));
    figure.querySelector("figcaption").prepend(element("div", { className: "key" }, ...key));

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

    function momentAt(at) {
      const all = moments().filter((moment) => moment.tick === at);
      return all.findLast((moment) => moment.slot === chosen) ?? all.at(-1);
    }

    function momentToTell() {
      const age = (moment) => time.positionAt(tick) - time.positionAt(moment.tick + moment.ticks);
      if (awaited && age(awaited) < LEAD_IN) return awaited;
      const past = moments().filter((moment) => moment.tick <= tick && age(moment) < TOLD_FOR);
      return past.length ? momentAt(past.at(-1).tick) : moments().find((moment) => moment.tick > tick);
    }

    function showMotion(quick) {
      map?.show(tick, chosen, quick);
      lanes.show(time.playedAt(tick), chosen);
    }

    function show() {
      showMotion();
      panel.show(tick, chosen, momentToTell(), Boolean(frameRequest));
      for (const transcript of transcripts) transcript.show(tick);
      slider.value = time.positionAt(tick);
      slider.ariaValueText = clock(tick);
      now.value = `${clock(tick)} · tick ${Math.floor(tick)}`;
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
      const stops = [game.start, ...moments().map((moment) => moment.tick), game.end];
      seek((direction > 0 ? stops.find((stop) => stop > tick) : stops.findLast((stop) => stop < tick)) ?? tick);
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
      let frames = 0;
      frameRequest = requestAnimationFrame(function advance(millis) {
        const seconds = Math.min((millis - (before ?? millis)) / 1000, 0.5); // a hidden tab gets no frames
        before = millis;
        tick = time.tickAt(time.positionAt(tick) + seconds * SECOND * speed.value);
        if (tick < game.end && figure.isConnected) frameRequest = requestAnimationFrame(advance);
        else pause();
        // With reduced motion, the map changes only with the words.
        if (!frameRequest || millis - lastShown >= WORDS_EVERY * (prefersCalm.matches ? 2 : 1)) {
          lastShown = millis;
          show();
        } else if (!prefersCalm.matches) showMotion(frames++ % 3 > 0);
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
      seek(at - LEAD_IN, momentAt(at));
    }

    function restore(state) {
      choose(state.chosen);
      seek(state.tick, game.moments[state.awaited]);
    }

    fit();
    open({ tick: game.opening, seat: chosen });
    new ResizeObserver(fit).observe(figure);
    const state = () => ({ tick: Math.floor(tick), chosen, awaited: game.moments.indexOf(awaited) });
    return { open, reveal, state, restore };
  }

  return { start };
})();
