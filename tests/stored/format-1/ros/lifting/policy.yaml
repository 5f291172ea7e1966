task: lifting
structure: [slow_down, push_more]
constants:
  robots: 3
  ticks: 20
  dt: 0.005
  physics_step: 0.005
  side: 1.0
  travel: [0.0, 4.5]
  start: [2.0, 3.0]
  last_start: [2.0, 3.0]
  max_speed: .inf
  max_acceleration: .inf
  delay: 0.0
  height_noise: 0.0
  tilt_noise: 0.0
  coast: true
  goal: 3.0
  fast: 5.0
  tilted: 5.0
  score_band: 0.5
  score_tilt: 10.0
  push: 1.0
  brake: 0.5
  margin: 0.2
  still: 0.2
  tilt_weight: 0.5
  rest_weight: 0.1
  rise_weight: 5.0
  speed_weight: 0.1
learners:
  structure:
    search: race
    free: [0, 1, 2, 3, 4]
    run: [0, 3, true, 3778983603]
    initial: null
    best: [4, 0]
    age: 3
    spent: 0
    due: 0.12971767011325586
    entrants:
    - structure: [4, 2, 1, 0, 3]
      starts: [0]
      rewards: [4.646057274347789]
      deciders: [4, 0]
      rivals: [5, 0]
      changes: 0
    - structure: [3, 1, 2, 4, 0]
      starts: [0]
      rewards: [3.1194630716927274]
      deciders: [2, 0]
      rivals: [17, 0]
      changes: 0
    - structure: [1, 3, 0]
      starts: [0]
      rewards: [0.49999999999998934]
      deciders: [0]
      rivals: [20]
      changes: 0
    moves:
      activity: [3.0, 0.0, 0.9666666666666666, 1.0, 1.0]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      peers: [3.1194630716927274, 0.49999999999998934]
    recent:
    - [4, 2, 1, 0, 3]
    - [3, 1, 2, 4, 0]
    - [1, 3, 0]
format: 1  # last, so that a file that is cut off is noticed
