/* What is where in a game at any tick, from the data that generator/reports/episode/replay_data.py writes. */
crewrift.replay.game = (() => {
  /** A path is stored as steps of tick, x and y. Two points on one tick are a jump, which is never drawn as a walk. */
  function pointsOf(steps = []) {
    const points = [];
    let [tick, x, y] = [0, 0, 0];
    for (let index = 0; index < steps.length; index += 3) {
      points.push({ tick: (tick += steps[index]), x: (x += steps[index + 1]), y: (y += steps[index + 2]) });
    }
    return points;
  }

  function of({ params, tables }) {
    const game = { ...params, ...crewrift.figures.rowsOf(tables) };
    const paths = game.seats.map((seat) => pointsOf(seat.path));
    const during = (rows, tick) => rows.filter((row) => row.tick <= tick && tick < row.tick + row.ticks);

    game.time = crewrift.replay.time.of(game);
    game.isDead = (slot, tick) => (game.seats[slot].death ?? Infinity) <= tick;
    game.attemptsAt = (tick) => during(game.attempts, tick);
    game.sightingsAt = (tick) => during(game.sightings, tick);
    game.roomAt = ({ x, y }) => game.rooms.find((room) => room.x <= x && x < room.x + room.w && room.y <= y && y < room.y + room.h);

    /** Where a seat is, or nothing if that is not known. Without positions, it stays put until it changes rooms. */
    game.placeOf = (slot, tick) => {
      const index = paths[slot].findLastIndex((point) => point.tick <= tick);
      const [before, after] = [paths[slot][index], paths[slot][index + 1]];
      if (!game.hasPositions) return game.isDead(slot, tick) ? undefined : before;
      if (!before || !after) return before ?? after;
      const share = (tick - before.tick) / (after.tick - before.tick);
      return { x: before.x + (after.x - before.x) * share, y: before.y + (after.y - before.y) * share };
    };

    /** The points that a seat has walked through in the last `ticks`, since its last jump. */
    game.trailOf = (slot, tick, ticks) => {
      const passed = paths[slot].filter((point) => tick - ticks < point.tick && point.tick <= tick);
      const jump = passed.findLastIndex((point, index) => point.tick === passed[index - 1]?.tick);
      const walked = jump < 0 ? [game.placeOf(slot, tick - ticks), ...passed] : passed.slice(jump);
      return [...walked, game.placeOf(slot, tick)].filter(Boolean);
    };
    return game;
  }

  return { of };
})();
