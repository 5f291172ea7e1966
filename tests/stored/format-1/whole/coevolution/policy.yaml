task: lifting
structure: [stop, hurry_up, push_more, dont_go_fast, slow_down]
tables:
  push_more:
    always: v = push
  dont_go_fast:
    v ≤ 0: v = v - brake
    0 < v ≤ 1: v = v - brake
    1 < v ≤ 2: v = v - brake
    2 < v ≤ 3: v = v - brake
    3 < v ≤ 4: v = v - brake
    v > 4: v = v - brake
  stop:
    z ≥ goal - margin: v = 0
  hurry_up:
    level and lowest: v = push
    tilted and lowest: v = push
    level and middle: v = push
  slow_down:
    level and lowest: v = -push
    tilted and highest: v = -push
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
format: 1  # last, so that a file that is cut off is noticed
