"""Three robots learn to lift a load. `--show-args` lists the arguments."""

from hbrl.ros.launch.description import launch_description


def generate_launch_description():
    return launch_description("lifting")
