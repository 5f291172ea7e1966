# Three lifts behind ros2_control. The one file serves training, rehearsal and the real run:
#
#   hbrl train config/hardware/lifts.yaml --out runs/slow
#   hbrl stand-in lifting config:=config/hardware/lifts.yaml
#   hbrl up lifting backend:=hardware config:=config/hardware/lifts.yaml policy:=runs/slow
#
# Lengths are in metres, times in seconds and tilts in degrees. See docs/lifting.md.
task: lifting

# The twin and the robots share these.
constants:
  # A policy that was trained with other values of these five is refused.
  dt: 0.02 # the tick; the drivers should publish at least this often
  max_speed: 0.25
  max_acceleration: 1.0
  travel: [0.1, 1.3] # keep it inside the limit switches
  coast: false # with no active behavior a real lift stops, so the twin must too

  delay: 0.04 # from a command to the reading that shows it
  height_noise: 0.0005 # standard deviations
  tilt_noise: 0.05

  side: 1.0 # between two supports
  start: [0.4, 0.55] # each episode begins at heights drawn from here
  last_start: [0.4, 0.55]
  goal: 1.0
  ticks: 250 # an episode of 5 s

  # The behaviors, the reward and the score, scaled to slow lifts.
  push: 0.2
  fast: 0.25
  brake: 0.05
  margin: 0.04
  still: 0.1
  tilted: 2.0
  score_band: 0.08
  score_tilt: 3.0

# Only backend:=hardware and the stand-in read this.
# A topic's name is inside the run's namespace, unless it starts with a slash.
hardware:
  # height = offset + sign * joint position. The joint's velocity command gets the same sign.
  lifts:
    - joint: front_lift_joint
      joint_states: joint_states # of a joint_state_broadcaster; each lift may have its own
      commands: front_lift_controller/commands # of a forward_command_controller, on velocity
      offset: 0.1
    - joint: left_lift_joint
      commands: left_lift_controller/commands
      offset: 0.1
    - joint: right_lift_joint # this one counts down from the top
      commands: right_lift_controller/commands
      offset: 1.35
      sign: -1
  imu: imu_sensor_broadcaster/imu # on the load, with z up when the load is level

  max_tilt: 15.0 # by the IMU or by the joints; past it all lifts trip
  max_lag: 0.1 # a lift that is this far from what it was commanded trips
  timeout: 0.25 # the longest silence of the arbiter or another robot
  sensor_timeout: 0.25
  emergency_stop: emergency_stop # a std_msgs/Bool, best repeated; null if there is none

  jog_speed: 0.05
  return_to_start: true # false runs each episode from where the lifts stand
  start_tolerance: 0.005
