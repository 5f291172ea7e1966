# A run's settings, as hbrl wrote them.
task: mux
learn: structure
seed: 0
constants:
  topics:
    pad:
      topic: pad_in
      timeout: 0.45
      priority: 90
    back:
      topic: back_in
      timeout: 99.0
      priority: 30
    creep:
      topic: creep_in
      timeout: 99.0
      priority: 20
    cruise:
      topic: cruise_in
      timeout: 99.0
      priority: 10
  locks:
    halt:
      topic: halt_in
      timeout: 0.0
      priority: 255
  use_stamped: null
  reorder: [back, creep, cruise]
  pinned: []
  window: 0.6
windows: 100
episodes: 6
learner: race
options:
  entrants: 10
  evidence: 0.7
  max_starts: 50
  opening: 5.0
  sketches: 0.05
  closing: 0.2
hardware:
  timeout: 10.0
  sensor_timeout: 10.0
  emergency_stop: emergency_stop
  reward_topic: null
  cmd_vel_out: cmd_vel_out
  use_sim_time: true
  odometry: odom
  scan: null
  bumper: null
  near: 0.5
  near_cost: 1.0
  bump_cost: 2.0
launch:
  backend: hardware
  namespace: ''
  record: true
  gui: false
  domain: null
  discovery: null
  nodes: null
  shadow: false
format: 1  # last, so that a file that is cut off is noticed
