/* What there is to see on the map at a tick, beside the players themselves. */
crewrift.replay.marks = (() => {
  const { SECOND } = crewrift.replay.time;
  const TRAIL = 1.5 * SECOND;
  const CHOSEN_TRAIL = 8 * SECOND;
  const AFTERGLOW = 3 * SECOND; // for which something that has happened stays marked
  const SIGHT = "#858a94"; // reads on the light floor and on the dark one

  const isFresh = (happened, tick) => happened <= tick && tick < happened + AFTERGLOW;
  const justBefore = (game, { slot, tick }) => game.placeOf(slot, tick - 0.01);

  /** The marks that stand still: bodies, the chosen seat's tasks, and a word beside what has just happened. */
  function* at(game, tick, chosen) {
    for (const body of game.bodies) {
      if (isFresh(body.tick, tick)) yield { kind: "kill", place: body };
      if (body.tick <= tick && tick < body.cleared) yield { kind: "body", place: body, color: game.seats[body.slot].color };
    }
    if (!game.hasPositions) return;
    for (const moment of game.moments.filter((each) => each.label && isFresh(each.tick, tick))) {
      yield { kind: `label ${moment.label}-label`, place: justBefore(game, moment), text: moment.label };
    }
    const attempts = game.attempts.filter((attempt) => attempt.slot === chosen && attempt.x !== null);
    for (const place of attempts) {
      if (tick < place.tick + place.ticks) yield { kind: "pending", place, color: game.seats[chosen].color };
    }
    const ended = attempts.findLast((attempt) => isFresh(attempt.tick + attempt.ticks, tick));
    if (ended?.outcome) yield { kind: "label", place: ended, text: `task ${ended.outcome}` };
  }

  /** The marks that move: trails, jumps through vents, lines of sight, and a ring that fills during a task. */
  function drawLines(pen, game, { tick, chosen, onScreen, colors }) {
    function stroke(color, width, dashes, trace) {
      Object.assign(pen, { strokeStyle: color, lineWidth: width, lineJoin: "round" });
      pen.setLineDash(dashes);
      pen.beginPath();
      trace();
      pen.stroke();
    }
    const through = (places) => () => places.forEach((place) => place && pen.lineTo(...onScreen(place)));

    pen.globalAlpha = 0.55;
    for (const slot of game.seats.keys()) {
      if (slot !== chosen && game.isDead(slot, tick)) continue;
      stroke(colors[slot], 2.5, [], through(game.trailOf(slot, tick, slot === chosen ? CHOSEN_TRAIL : TRAIL)));
    }
    pen.globalAlpha = 1;
    for (const vent of game.moments.filter((moment) => moment.label === "vent" && isFresh(moment.tick, tick))) {
      stroke(colors[vent.slot], 3, [10, 6], through([justBefore(game, vent), game.placeOf(vent.slot, vent.tick)]));
    }
    for (const { slot, target, body } of game.sightingsAt(tick)) {
      const seen = body ? game.bodies.find((each) => each.slot === target) : game.placeOf(target, tick);
      if (slot === chosen) stroke(SIGHT, 2, [2, 3], through([game.placeOf(slot, tick), seen]));
    }
    for (const { slot, tick: started } of game.attemptsAt(tick)) {
      const turn = 2 * Math.PI * Math.min((tick - started) / game.taskTicks, 1);
      const place = game.placeOf(slot, tick);
      if (place) stroke(colors[slot], 3, [], () => pen.arc(...onScreen(place), 18, -Math.PI / 2, turn - Math.PI / 2));
    }
  }

  return { at, drawLines };
})();
