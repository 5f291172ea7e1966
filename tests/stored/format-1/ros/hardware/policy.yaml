task: lifting
structure: [push_more]
constants:
  robots: 3
  ticks: 12
  dt: 0.04
  physics_step: 0.005
  side: 1.0
  travel: [0.1, 1.3]
  start: [0.45, 0.5]
  last_start: [0.45, 0.5]
  max_speed: 0.25
  max_acceleration: 1.0
  delay: 0.04
  height_noise: 0.0005
  tilt_noise: 0.05
  coast: false
  goal: 1.0
  fast: 0.25
  tilted: 2.0
  score_band: 0.08
  score_tilt: 3.0
  push: 0.2
  brake: 0.05
  margin: 0.04
  still: 0.1
  tilt_weight: 0.5
  rest_weight: 0.1
  rise_weight: 5.0
  speed_weight: 0.1
learners:
  structure:
    search: race
    free: [0, 1, 2, 3, 4]
    run: [0, 2, true, 1888326576]
    initial: null
    best: [0]
    age: 2
    spent: 0
    due: -0.1832353848926267
    entrants:
    - structure: [2, 3, 1, 0]
      starts: [0]
      rewards: [0.3589310501333242]
      deciders: [0]
      rivals: [16]
      changes: 0
    - structure: [4, 2, 1, 0, 3]
      starts: [0]
      rewards: [0.31381248451353855]
      deciders: [4, 0]
      rivals: [1, 0]
      changes: 0
    moves:
      activity: [2.0, 0.0, 0.0, 0.3611111111111111, 0.3611111111111111]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      peers: [0.3589310501333242]
    recent:
    - [4, 2, 1, 0, 3]
    - [2, 3, 1, 0]
format: 1  # last, so that a file that is cut off is noticed
