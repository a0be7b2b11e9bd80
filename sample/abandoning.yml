title: |-
  mybot:v3, a real policy with one bug
