# A run's settings, as hbrl wrote them.
task: lifting
learn: both
seed: 0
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
episodes: 3
pinned: null
learner: zero_order
options:
  rate: 0.3
  decay: 0.999
  update: episode
  initial_value: 0.0
  optimism: 1.0
  random_orders: 0.0
  hold: 1
  playoff: 0.5
behaviors:
  update: episode
  discount: 0.0
  credit: explorer
  selection: epsilon_greedy
  exploration: 0.15
  alpha: null
  alpha_period: null
  recency: 8.0
launch:
  backend: twin
  namespace: lab
  record: true
  gui: false
  domain: null
  discovery: null
  nodes: null
  shadow: false
format: 1  # last, so that a file that is cut off is noticed
