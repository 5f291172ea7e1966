"""The arguments of a launch. `ros2 launch` reads this, so it needs only the standard library."""

ARGUMENTS = {
    "backend": "gazebo (default) or twin",
    "learn": "structure (default), behaviors, both or none",
    "policy": "a policy file to start from",
    "config": "a settings file",
    "task": "a variant of the task, such as lifting-incremental",
    "episodes": "how many episodes to run",
    "seed": "the seed of all randomness",
    "out": "the run's folder; by default a new one under runs/",
    "namespace": "a prefix for every node and topic",
    "record": "true (default) or false: whether to write a bag",
    "gui": "false (default) or true: show Gazebo's window, and keep to real time",
    "domain": "the ROS domain; by default a simulation takes one that nothing here uses",
    "discovery": "localhost (default) or subnet: how far a simulation's topics reach",
}
