"""hbrl's own rclpy context."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.context import Context
from rclpy.signals import SignalHandlerOptions


@contextmanager
def own_context(ros_arguments: Sequence[str] = (), domain: int | None = None) -> Iterator[Context]:
    """Join a domain, or else the shell's, and leave rclpy's default context to the user's code."""
    context = Context()
    # rclpy's own handlers would shut DDS down before the last commands are out.
    signals = SignalHandlerOptions.NO
    # The nodes log only to stderr, and rcl's log file would keep them from starting on a full disk.
    arguments = ["--ros-args", "--disable-external-lib-logs", "--", *ros_arguments]
    rclpy.init(args=arguments, context=context, domain_id=domain, signal_handler_options=signals)
    try:
        yield context
    finally:
        context.shutdown()
