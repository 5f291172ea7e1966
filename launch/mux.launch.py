"""A twist_mux that learns the order of its inputs. `--show-args` lists the arguments."""

from hbrl.ros.launch.description import launch_description


def generate_launch_description():
    return launch_description("mux")
