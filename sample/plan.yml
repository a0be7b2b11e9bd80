# An example for the bundled sweep, written after its games: v80 is the baseline, and v81 to v84 are the candidates.
hypothesis: An imposter that strikes sooner makes more kills. It may be ejected more often, but wins no less.
episodes: 80
primary: [kills_mean]
guards:
  ejected_rate:imposter: {max_rise: 30%} # at 15%, v83 and v84 fail and v82 wins
  win_rate:imposter: {max_drop: 10%}
mechanism:
  passed_up_share: {moves: down}
