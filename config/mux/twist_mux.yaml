# An ordinary twist_mux file. Try: hbrl show config/mux/twist_mux.yaml
twist_mux:
  ros__parameters:
    use_stamped: true
    topics:
      joystick: {topic: joy_vel, timeout: 0.5, priority: 100}
      collision: {topic: collision_vel, timeout: 0.2, priority: 80}
      explore: {topic: explore_vel, timeout: 0.5, priority: 30}
      follow_wall: {topic: wall_vel, timeout: 0.3, priority: 20}
      escape: {topic: escape_vel, timeout: 0.3, priority: 10}
    locks:
      e_stop: {topic: e_stop, timeout: 0.0, priority: 255}
