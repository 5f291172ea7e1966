# hbrl up mux config:=config/mux/twist_mux.yaml,config/mux/learning.yaml
task: mux
reorder: [explore, follow_wall, escape]
pinned: [collision]   # keeps its rank, and a window in which it acts still counts
window: 10            # seconds
windows: 50           # the closing test included
hardware:
  cmd_vel_out: cmd_vel
  odometry: odom
  scan: scan
