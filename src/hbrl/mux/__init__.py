"""A twist_mux that learns the order of its inputs, beside any robot that users drive by one."""

ARGUMENTS = {
    **dict.fromkeys(
        ("backend", "task", "gui", "from_scratch", "model", "world", "use_composition", "rviz")
    ),
    **dict.fromkeys(("careful", "candidate")),
    "config": "twist_mux files and settings files, as a.yaml,b.yaml",
    "cmd_vel_out": "the topic of the base's controller; by default cmd_vel_out",
    "use_stamped": "true (default) for TwistStamped, or false for Twist",
    "use_sim_time": "false (default) or true: follow /clock",
    "shadow": "false (default) or true: publish on mux/shadow, and command nothing",
    "reorder": "the inputs whose order is learned, as a,b,c",
    "pinned": "the robot's own inputs that keep their rank, such as collision avoidance",
    "learn": "structure (default with reorder) or none",
    "window": "the seconds for which one order is tried; by default 10",
    "windows": "how many windows to learn from and to test the result in; by default 50",
    "episodes": "in place of windows: how many to run before the launch ends",
    "learner": "markov (default), or a structure search such as race",
    "reward_topic": "a std_msgs/Float64; by default the reward node's",
    "timeout": "the seconds that the reward may be silent; by default 2",
    "odometry": "the reward node's nav_msgs/Odometry; by default odom",
    "scan": "a sensor_msgs/LaserScan, so that near obstacles cost",
    "bumper": "a std_msgs/Bool, so that bumps cost",
    "near": "the metres within which an obstacle costs; by default 0.5",
    "near_cost": "the metres that a second costs at no distance; by default 1",
    "bump_cost": "the metres that a bump costs; by default 2",
    "sensor_timeout": "the seconds that odometry or the scan may be silent; by default 1",
    "stop_timeout": "the seconds that the mux or a beating stop may be silent; by default 0.25",
    "emergency_stop": "a std_msgs/Bool that masks every input; by default emergency_stop",
    "nodes": "the nodes to start here, such as mux,supervisor; by default all",
    "domain": "the ROS domain; by default the shell's",
    "discovery": "localhost or subnet; by default the shell's",
}
"""Where its launch's arguments differ from the usual ones. None marks one that it does not take."""
