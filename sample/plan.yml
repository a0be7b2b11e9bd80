# A plan for the bundled sweep: crewborg v80 is the baseline, and v81 to v84 are the candidates.
hypothesis: An imposter that strikes sooner makes more kills, and is not ejected much more often.
primary: [kills_mean]
guards:
  ejected_rate:imposter: {max_rise: 15%}
  win_rate:crew: {max_drop: 20%}
mechanism:
  passed_up_share: {moves: down}
