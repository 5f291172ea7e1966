# A run's settings, as hbrl wrote them.
task: lifting
learn: structure
seed: 0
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
episodes: 12
pinned: null
learner: race
options:
  entrants: 10
  evidence: 1.7
  max_starts: 50
  opening: 5.0
  sketches: 0.05
  closing: 0.2
hardware:
  timeout: 0.25
  sensor_timeout: 0.25
  emergency_stop: emergency_stop
  reward_topic: null
  lifts:
  - joint: front_lift_joint
    commands: front_lift_controller/commands
    joint_states: joint_states
    offset: 0.1
    sign: 1
  - joint: left_lift_joint
    commands: left_lift_controller/commands
    joint_states: joint_states
    offset: 0.1
    sign: 1
  - joint: right_lift_joint
    commands: right_lift_controller/commands
    joint_states: joint_states
    offset: 1.35
    sign: -1
  imu: imu_sensor_broadcaster/imu
  max_tilt: 15.0
  max_lag: 0.1
  jog_speed: 0.05
  return_to_start: true
  start_tolerance: 0.005
format: 1  # last, so that a file that is cut off is noticed
