"""Give a layer back the rank that it has in the user's structure."""

from collections.abc import Sequence


def at_its_rank(behavior: int, structure: Sequence[int], start: Sequence[int]) -> tuple[int, ...]:
    """Return a structure in which one behavior is above all that it outranks in the start.

    Args:
        behavior: It is dropped if the start lacks it.
        structure: The other layers keep their order.
        start: The user's structure.
    """
    layers = [each for each in structure if each != behavior]
    if behavior in start:
        rank = start.index(behavior)
        outranked = [place for place, each in enumerate(layers) if each in start[rank:]]
        # Where all above it are as they were, as above a pinned layer, nothing new gets between.
        unmoved = layers[:rank] == list(start[:rank])
        layers.insert(rank if unmoved else min(outranked, default=len(layers)), behavior)
    return tuple(layers)
