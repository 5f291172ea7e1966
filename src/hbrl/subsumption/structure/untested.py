"""Layers that training never saw active. They may guard against what it never showed."""

from collections.abc import Container, Sequence


def with_untested(
    learned: Sequence[int], start: Sequence[int], untested: Container[int]
) -> tuple[int, ...]:
    """Put the untested layers back, each as high as it was, and above all that it outranked.

    Args:
        learned: The layers that learning chose, top first.
        start: The structure that it began with.
        untested: The behaviors that were never active.
    """
    layers, highest = [layer for layer in learned if layer not in untested], 0
    for place, layer in enumerate(start):
        if layer in untested:
            outranked = (layers.index(each) for each in start[place + 1 :] if each in layers)
            layers.insert(max(highest, min([place, *outranked])), layer)
            highest = layers.index(layer) + 1
    return tuple(layers)
