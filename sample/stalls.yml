title: |-
  crewborg:v101 gets stuck in Storage Deck
summary: |-
  The stalls start when it enters Storage Deck, so look at its way out of that room first.
  (These sample reasons are model-labelled.)
