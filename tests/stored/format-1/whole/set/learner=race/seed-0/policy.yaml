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
    run: [0, 8, true, 380628155]
    initial: null
    best: [3, 2, 0]
    age: 8
    spent: 0
    due: 0.47596731611546916
    entrants:
    - structure: [3, 2, 0]
      starts: [0, 7]
      rewards: [40.69242882169779, 29.457821661513247]
      deciders: [3, 2, 0]
      rivals: [4, 17, 16]
      changes: 0
    - structure: [2, 4, 0]
      starts: [0]
      rewards: [40.549034066405106]
      deciders: [2, 0]
      rivals: [25, 0]
      changes: 0
    - structure: [4, 2, 1, 0, 3]
      starts: [0]
      rewards: [36.87036895221095]
      deciders: [4, 2, 0]
      rivals: [5, 1, 0]
      changes: 0
    - structure: [4, 0, 3, 1, 2]
      starts: [0]
      rewards: [19.678702285544265]
      deciders: [4, 0]
      rivals: [5, 4]
      changes: 0
    - structure: [3, 4, 2]
      starts: [0]
      rewards: [14.79440705378849]
      deciders: [3, 4, -1]
      rivals: [0, 5, 1]
      changes: 0
    - structure: [1, 4, 2]
      starts: [0]
      rewards: [11.417823018971935]
      deciders: [4, -1]
      rivals: [5, 9]
      changes: 0
    - structure: [0, 3, 1, 4, 2]
      starts: [0]
      rewards: [2.883333333333271]
      deciders: [0]
      rivals: [20]
      changes: 0
    moves:
      activity: [8.0, 0.0, 4.12, 1.4844444444444445, 1.4844444444444445]
      successes:
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      - [1.0, 1.0, 1.0, 1.0, 1.0]
      tries:
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      - [2.0, 2.0, 2.0, 2.0, 2.0]
      peers: [2.883333333333271, 40.549034066405106, 14.79440705378849, 40.69242882169779, 
          19.678702285544265, 11.417823018971935]
    recent:
    - [4, 2, 1, 0, 3]
    - [0, 3, 1, 4, 2]
    - [2, 4, 0]
    - [3, 4, 2]
    - [3, 2, 0]
    - [4, 0, 3, 1, 2]
    - [1, 4, 2]
    - [3, 2, 0]
format: 1  # last, so that a file that is cut off is noticed
