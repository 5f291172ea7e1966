# From: hbrl train config/tasks/patrol.py --set episodes=4000
task: ../../config/tasks/patrol.py
structure: [stop, escape, follow_gap, avoid, keep_to_middle, slow_down, go_to_goal]
pinned: [stop]
tuned:
  steering: 3.59
  slow_at: 0.216
  slow_speed: 0.597
  avoid_at: 0.0
  avoid_speed: 0.039
  avoid_turn: 0.357
  gap_speed: 1.0
  stuck_time: 13.0
  narrow_at: 0.221
  narrow_speed: 0.576
format: 2
