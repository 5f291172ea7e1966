# A differential drive behind ros2_control's diff_drive_controller, with a USB camera.
# Copy this file, fit it to your robot, and then:
#
#   hbrl up trails config:=camera_robot.yaml
#
# Nothing moves until you enable it. Lengths are in metres, angles in radians, times in seconds.
task: trails
backend: hardware

hardware:
  # Topics are relative to the run's namespace, unless they start with a slash.
  image: image_raw  # as usb_cam and v4l2_camera name it: rgb8, bgr8, rgba8, bgra8, YUYV or UYVY
  odometry: diff_drive_controller/odom
  commands: diff_drive_controller/cmd_vel
  command_type: TwistStamped  # or Twist, as many other bases take
  record_images: false  # 640×480 at 30 Hz is 100 GB an hour; the bag always has the retina

  # `hbrl calibrate` prints these two from a frame of your camera. The corners are those of the
  # floor from 20 to 60 cm ahead of the axle and 20 cm to each side: far left, far right, near
  # right, near left, in shares of the image's width and height. These are the simulated camera's.
  corners: [[0.216, 0.214], [0.784, 0.214], [0.916, 0.822], [0.084, 0.822]]
  colours:
    blue: [0, 0, 255]
    green: [0, 255, 0]
    red: [255, 0, 0]

  # Where you put the robot before the launch: x and y from the floor's bottom left corner, and its
  # heading. Leave it out if the odometry is in the floor's frame already.
  start: [2.5, 1.8, 0.0]
  max_outside: 0.3  # it trips when odometry puts its centre this far off the floor

  # One action is at most 10 cm and 30°. A longer cycle drives the same path more slowly, and
  # limits that are too low for the cycle are refused.
  cycle: 0.3
  max_speed: 0.35
  max_turn: 1.8
  max_acceleration: 2.0
  max_turn_acceleration: 20.0
  jog_speed: 0.1
  jog_turn: 0.5

  # It trips when the camera or the odometry is silent this long: allow five frames.
  sensor_timeout: 0.35
  timeout: 0.25  # the same for the arbiter
  emergency_stop: emergency_stop  # a std_msgs/Bool, best repeated; null if there is none
