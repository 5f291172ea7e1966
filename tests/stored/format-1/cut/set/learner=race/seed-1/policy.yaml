task: lifting
structure: [hurry_up, stop, push_more]
constants:
  robots: 3
  ticks: 300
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
    run: [1, 8, true, 380628155]
    initial: null
    best: [3, 2, 0]
    age: 8
    spent: 0
    due: -0.5240326838845308
    entrants:
    - structure: [3, 2, 1, 0]
      starts: [0, 5, 7]
      rewards: [33.061449843458796, 41.48450790494676, 26.999941328726674]
      deciders: [2, 0, 3]
      rivals: [17, 16, 4]
      changes: 0
    - structure: [2, 4, 3, 0]
      starts: [0]
      rewards: [31.261449843458802]
      deciders: [2, 4, 0]
      rivals: [1, 1, 0]
      changes: 0
    - structure: [4, 1, 0, 3, 2]
      starts: [0]
      rewards: [10.36978317679211]
      deciders: [4, 0]
      rivals: [1, 4]
      changes: 0
    - structure: [4, 3, 2]
      starts: [0]
      rewards: [5.251686330977825]
      deciders: [4, 3, -1]
      rivals: [1, 0, 1]
      changes: 0
    - structure: [0, 3, 1, 4, 2]
      starts: [0]
      rewards: [2.558333333333279]
      deciders: [0]
      rivals: [20]
      changes: 0
    moves:
      activity: [8.0, 0.0, 5.300000000000001, 0.8811111111111111, 0.8811111111111111]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      peers: [2.558333333333279, 5.251686330977825, 33.061449843458796, 31.261449843458802, 
          33.061449843458796]
    recent:
    - [4, 1, 0, 3, 2]
    - [0, 3, 1, 4, 2]
    - [4, 3, 2]
    - [3, 2, 1, 0]
    - [2, 4, 3, 0]
    - [3, 2, 1, 0]
    - [2, 1, 0]
    - [3, 2, 1, 0]
format: 1  # last, so that a file that is cut off is noticed
