title: |-
  crewborg:v71 hunts sooner than crewborg:v70
verdict: |-
  Ship v71, and keep an eye on how often it is ejected.
finding: |-
  Hunting sooner **doubles the kills**, and no game passes without one. (This sample finding is model-labelled.)

  - Imposter wins barely moved, but 40 games an arm can only show a change of about 29 points.
  - It was ejected in 11 games against 6. That is within noise, and worth a target of its own in the next run.
  - Crew wins went from 8 to 14 of 40 although the crew code is the same: that is what chance looks like.
