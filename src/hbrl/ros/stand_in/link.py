"""A link that delays messages and loses some."""

import math
import random
from collections import deque
from collections.abc import Callable
from typing import Any


class Link:
    """Keeps the order of what it carries.

    Args:
        delay: The seconds that each message takes.
        loss: The share of messages that never arrive.
        seed: Decides which.
    """

    def __init__(self, delay: float, loss: float, seed: int) -> None:
        self._delay, self._loss, self._random = delay, loss, random.Random(seed)
        self._carried: deque[tuple[float, Callable[[Any], None], Any]] = deque()

    @property
    def due(self) -> float:
        """The time at which the next message arrives."""
        return self._carried[0][0] if self._carried else math.inf

    def carry(self, receive: Callable[[Any], None], message: Any, now: float) -> None:
        """Take a message for `receive`."""
        if self._random.random() >= self._loss:
            self._carried.append((now + self._delay, receive, message))

    def deliver(self, now: float) -> None:
        """Hand over all that has arrived."""
        while self.due <= now:
            _, receive, message = self._carried.popleft()
            receive(message)
