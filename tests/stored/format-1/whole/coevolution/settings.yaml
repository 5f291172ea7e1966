# A run's settings, as hbrl wrote them.
task: lifting
learn: coevolution
seed: 0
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
episodes: 8
pinned: null
evolution:
  generations: 4
  population: 6
  evaluations: 16
  scored: 5
  sharing: uniform
  structure: learned
  keep_tables: true
  memes: 5
  tournament: 3
  crossover: 0.5
  hard_mutation: 0.01
  soft_mutation: 0.02
  mutating: 0.8
  trials: 40
format: 1  # last, so that a file that is cut off is noticed
