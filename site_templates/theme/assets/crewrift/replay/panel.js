/* The words beside the map: the moment's sentence, then the seats, or during a meeting its transcript.
   Names and chat are only ever set as text. */
crewrift.replay.panel = (() => {
  const { element } = crewrift;
  const { clock } = crewrift.replay.time;

  const setText = (node, text) => node.textContent !== text && (node.textContent = text);

  /** A seat by its colour, after a dot for crew or a diamond for an imposter. */
  function chip(game, slot) {
    const { color, role, own, name } = game.seats[slot];
    const node = element("span", { className: `chip ${role} ${own ? "own" : ""}`, title: `${name}, ${role}` }, color);
    node.dataset.color = color;
    return node;
  }

  /** A meeting's chat and votes as a list, whose `show(tick)` marks how far it has got. Each time is a button. */
  function transcript(game, meeting, onSeek) {
    const lines = game.lines.filter((line) => line.meeting === meeting.number);
    const items = lines.map(({ tick, timed, slot, words, target }) => {
      const time = timed ? element("button", { onclick: () => onSeek(tick) }, clock(tick)) : element("span");
      const { policy, role } = game.seats[slot];
      const who = element("span", {}, chip(game, slot), element("small", {}, ` ${policy}`, role === "imposter" ? ", imposter" : ""));
      return element("li", {}, time, who, element("span", {}, words, ...(target === null ? [] : [" ", chip(game, target)])));
    });
    const list = element("ol", { className: "lines" }, ...items);
    let shown;
    function show(tick) {
      const inMeeting = game.time.meetingAt(tick) === meeting;
      const reached = inMeeting ? lines.findLastIndex((line) => line.tick <= tick) : null;
      if (reached === shown) return;
      shown = reached;
      items.forEach((item, index) => {
        item.ariaCurrent = index === reached ? "step" : null;
        item.classList.toggle("later", inMeeting && index > reached);
      });
      if (items[reached]) list.scrollTop = items[reached].offsetTop - list.clientHeight / 2;
    }
    return { element: list, show };
  }

  /** What a seat is doing, and how it stands to the chosen one. */
  function status(game, slot, tick, chosen) {
    const seat = game.seats[slot];
    const working = game.attemptsAt(tick).some((attempt) => attempt.slot === slot);
    const sees = (who, whom, body) => game.sightingsAt(tick).some((each) => each.slot === who && each.target === whom && each.body === body);
    const place = game.placeOf(slot, tick);
    if (game.isDead(slot, tick)) return sees(chosen, slot, 1) ? "body in view" : working ? "ghost, at a task" : seat.fate;
    if (sees(chosen, slot, 0)) return "in view";
    return working ? "at a task" : place ? (game.roomAt(place)?.name ?? "a corridor") : "";
  }

  function of(game, { onChoose, onSeek }) {
    const when = element("time");
    const what = element("span");
    const sentence = element("p", { className: "sentence" }, when, what);
    const rows = game.seats.map((seat, slot) => {
      const state = element("span", { className: "state" });
      const policy = element("small", {}, seat.policy);
      const button = element("button", { onclick: () => onChoose(slot) }, `${slot} `, chip(game, slot), policy, state);
      return { button, state };
    });
    const roster = element("div", { className: "roster", role: "group", ariaLabel: "Choose a seat" }, ...rows.map((row) => row.button));
    const lower = element("div", { className: "lower" }, roster);
    const meetings = new Map(game.meetings.map((meeting) => {
      const list = transcript(game, meeting, onSeek);
      const [opening, outcome] = [meeting.opening, meeting.outcome].map((text) => element("p", {}, text));
      return [meeting, { list, outcome, box: element("div", { className: "meeting" }, opening, list.element, outcome) }];
    }));

    /** `moment` is the one to tell, if any. It may still lie ahead. */
    function show(tick, chosen, moment, playing) {
      sentence.ariaLive = playing ? "off" : "polite";
      const ahead = moment && moment.tick > tick;
      setText(when, moment ? `${ahead ? "Coming at" : "At"} ${clock(moment.tick)}` : "");
      setText(what, moment?.text ?? "");
      const meeting = game.time.meetingAt(tick);
      const { list, outcome, box = roster } = meetings.get(meeting) ?? {};
      if (lower.firstChild !== box) {
        // The keys must go on working when the button that had the focus goes.
        if (lower.contains(document.activeElement)) lower.closest("figure").focus({ preventScroll: true });
        lower.replaceChildren(box);
      }
      if (meeting) {
        list.show(tick);
        outcome.classList.toggle("later", game.lines.some((line) => line.meeting === meeting.number && line.tick > tick));
        return;
      }
      rows.forEach(({ button, state }, slot) => {
        button.ariaPressed = slot === chosen;
        setText(state, status(game, slot, tick, chosen));
      });
    }

    return { sentence, lower, show };
  }

  return { of, transcript };
})();
