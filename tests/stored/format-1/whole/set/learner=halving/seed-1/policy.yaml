task: lifting
structure: [hurry_up, dont_go_fast, slow_down, stop, push_more]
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
    search: halving
    free: [0, 1, 2, 3, 4]
    run: [1, 8, true, 380628155]
    initial: null
    best: [3, 1, 4, 2, 0]
    episodes: 8
    bracket:
      entrants:
      - [3, 1, 4, 2, 0]
      totals: [134.12092689458888]
      budget: 0
      start: 4
      done: 0
format: 1  # last, so that a file that is cut off is noticed
