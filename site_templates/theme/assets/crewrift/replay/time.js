/* A game's time. The replay's clock counts ticks, most of which pass in meetings. The player's own "position" counts
   ticks of watching, in which a meeting is brief and gives each of its lines an equal share. */
crewrift.replay = {};
crewrift.replay.time = (() => {
  const SECOND = 24; // ticks
  const MEETING = 5 * SECOND; // of watching

  /** A tick as `m:ss`. */
  const clock = (tick) => `${Math.floor(tick / SECOND / 60)}:${String(Math.floor(tick / SECOND) % 60).padStart(2, "0")}`;

  /** Read `to` off the straight lines through these points, where `from` has the given value. */
  function interpolate(points, from, to, value) {
    const index = points.findLastIndex((point) => point[from] <= value);
    const [before, after] = [points[Math.max(index, 0)], points[index + 1]];
    if (index < 0 || !after) return before[to];
    return before[to] + ((after[to] - before[to]) * (value - before[from])) / (after[from] - before[from]);
  }

  /** Conversions between a game's ticks, the position in watching it, and the time played outside meetings. */
  function of({ start, end, meetings, lines }) {
    const points = [{ tick: start, position: 0, played: 0 }];
    function advance(tick, watching, playing) {
      const { position, played } = points.at(-1);
      points.push({ tick, position: position + watching, played: played + playing });
    }
    function playUntil(tick) {
      const ticks = tick - points.at(-1).tick;
      if (ticks > 0) advance(tick, ticks, ticks);
    }
    for (const meeting of meetings) {
      playUntil(meeting.tick);
      const spoken = lines.map((line) => line.tick).filter((tick) => meeting.tick < tick && tick < meeting.end);
      const stops = [...new Set([...spoken, meeting.end])];
      for (const tick of stops) advance(tick, MEETING / stops.length, 0);
    }
    playUntil(end);
    return {
      length: Math.ceil(points.at(-1).position),
      positionAt: (tick) => interpolate(points, "tick", "position", tick),
      tickAt: (position) => interpolate(points, "position", "tick", position),
      playedAt: (tick) => interpolate(points, "tick", "played", tick),
      tickOfPlay: (played) => interpolate(points, "played", "tick", played),
      // A meeting that ends the game stays in view.
      meetingAt: (tick) => meetings.find((meeting) => meeting.tick <= tick && (tick < meeting.end || meeting.end >= end)),
    };
  }

  return { SECOND, clock, of };
})();
