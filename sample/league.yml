title: |-
  crewborg:v70 in the August league
summary: |-
  Its wins are level with the field's, but **it kills half as often**, so start with the no-kill games.
  (These sample reasons are model-labelled.)
"20260810T0841_349aae90": |-
  Cast one of the three votes that ejected sleuth, who had just reported a body. The crew fell six tasks short.
"20260810T0744_4be03db0": |-
  Left all three kills to nightblade. One more would have won, but the crew finished its tasks first.
