"""Any task's robot, as in `task:=my_task.py`. `--show-args` lists the arguments."""

from hbrl.ros.launch.description import launch_description


def generate_launch_description():
    return launch_description("robot")
