title: |-
  How soon should crewborg strike?
verdict: |-
  Ship v83: it cannot be told from v84, and is the smaller change. (This sample verdict is model-labelled.)
