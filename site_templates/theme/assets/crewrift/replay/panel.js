/* The words beside the map: the moment's sentence, then the seats, or during a meeting its transcript.
   Names and chat are only ever set as text. */
crewrift.replay.panel = (() => {
  const { element } = crewrift;
  const { clock } = crewrift.replay.time;

  function holding(tag, properties, ...children) {
    const node = element(tag, properties);
    node.append(...children);
    return node;
  }

  const setText = (node, text) => node.textContent !== text && (node.textContent = text);

  /** A seat by its colour, after a dot for crew or a diamond for an imposter. */
  function chip(game, slot) {
    const { color, role, own, name } = game.seats[slot];
    const node = element("span", { className: `chip ${role} ${own ? "own" : ""}`, textContent: color, title: `${name}, ${role}` });
    node.dataset.color = color;
    return node;
  }

  /** A meeting's chat and votes as a list, whose `show(tick)` marks how far it has got. Each time is a button. */
  function transcript(game, meeting, onSeek) {
    const lines = game.lines.filter((line) => line.meeting === meeting.number);
    const items = lines.map(({ tick, timed, slot, words, target }) => {
      const time = !timed ? element("span") : element("button", { type: "button", textContent: clock(tick), onclick: () => onSeek(tick) });
      const { policy, role } = game.seats[slot];
      const who = holding("span", {}, chip(game, slot), element("small", { textContent: role === "imposter" ? ` ${policy}, imposter` : ` ${policy}` }));
      return holding("li", {}, time, who, holding("span", {}, words, ...(target === null ? [] : [" ", chip(game, target)])));
    });
    const list = holding("ol", { className: "lines" }, ...items);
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
  function status(game, slot, tick, chosen, sightings) {
    const seat = game.seats[slot];
    const working = game.attemptsAt(tick).some((attempt) => attempt.slot === slot);
    const sees = (who, whom, body) => sightings.some((each) => each.slot === who && each.target === whom && each.body === body);
    const place = game.placeOf(slot, tick);
    if (game.isDead(slot, tick)) return sees(chosen, slot, 1) ? "body in view" : working ? "ghost, at a task" : seat.fate;
    if (sees(chosen, slot, 0)) return "in view";
    return working ? "at a task" : place ? (game.roomAt(place)?.name ?? "a corridor") : "";
  }

  function of(game, { onChoose, onSeek }) {
    const when = element("time");
    const what = element("span");
    const sentence = holding("p", { className: "sentence" }, when, what);
    const rows = game.seats.map((seat, slot) => {
      const state = element("span", { className: "state" });
      const policy = element("small", { textContent: seat.policy });
      const button = holding("button", { type: "button", onclick: () => onChoose(slot) }, `${slot} `, chip(game, slot), policy, state);
      button.ariaKeyShortcuts = slot < 10 ? slot : null;
      return { button, state };
    });
    const roster = holding("div", { className: "roster", role: "group", ariaLabel: "Choose a seat" }, ...rows.map((row) => row.button));
    const lower = holding("div", { className: "lower" }, roster);
    const meetings = new Map(game.meetings.map((meeting) => {
      const list = transcript(game, meeting, onSeek);
      const [opening, outcome] = [meeting.opening, meeting.outcome].map((textContent) => element("p", { textContent }));
      return [meeting, { list, outcome, box: holding("div", { className: "meeting" }, opening, list.element, outcome) }];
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
        if (lower.contains(document.activeElement)) lower.closest("figure").focus({ preventScroll: true }); // so that the keys go on working
        lower.replaceChildren(box);
      }
      if (meeting) {
        list.show(tick);
        outcome.classList.toggle("later", game.lines.some((line) => line.meeting === meeting.number && line.tick > tick));
        return;
      }
      const sightings = game.sightingsAt(tick);
      rows.forEach(({ button, state }, slot) => {
        if (button.ariaPressed !== String(slot === chosen)) button.ariaPressed = slot === chosen;
        setText(state, status(game, slot, tick, chosen, sightings));
      });
    }

    return { sentence, lower, show };
  }

  return { of, transcript, holding, setText };
})();
