task: lifting
structure: [stop, push_more]
constants:
  robots: 3
  ticks: 250
  dt: 0.02
  physics_step: 0.005
  side: 1.0
  travel: [0.1, 1.3]
  start: [0.4, 0.55]
  last_start: [0.4, 0.55]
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
    run: [0, 12, true, 2929445523]
    initial: null
    best: [2, 0]
    age: 5
    spent: 5
    due: 0.7
    entrants:
    - structure: [2, 3, 1, 0]
      starts: [0]
      rewards: [16.104539354081766]
      deciders: [2, 0]
      rivals: [17, 16]
      changes: 0
    - structure: [4, 2, 1, 0, 3]
      starts: [0]
      rewards: [13.533428446388063]
      deciders: [4, 2, 0]
      rivals: [1, 1, 0]
      changes: 0
    - structure: [1, 3, 0]
      starts: [0]
      rewards: [5.1471007529020545]
      deciders: [0]
      rivals: [20]
      changes: 0
    - structure: [4, 3, 1, 0]
      starts: [0]
      rewards: [4.849584651355223]
      deciders: [4, 0]
      rivals: [1, 4]
      changes: 0
    - structure: [3, 4, 2]
      starts: [0]
      rewards: [2.360198087966257]
      deciders: [3, 4, -1]
      rivals: [0, 1, 1]
      changes: 0
    moves:
      activity: [5.0, 0.0, 1.704, 0.6373333333333333, 0.6373333333333333]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      peers: [16.104539354081766, 5.1471007529020545, 2.360198087966257, 4.849584651355223]
    recent:
    - [4, 2, 1, 0, 3]
    - [2, 3, 1, 0]
    - [1, 3, 0]
    - [3, 4, 2]
    - [4, 3, 1, 0]
format: 1  # last, so that a file that is cut off is noticed
