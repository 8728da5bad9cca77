"""Group texts of like length, so that little of a pass is spent on padding."""

from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[int], budget: int, padding_share: float) -> Iterator[list[int]]:
    """Yield indices, longest first, as many at a time as fit the budget when padded.

    A group also ends once its padding would pass `padding_share` of the budget, which is about
    what one more pass costs.
    """
    group: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        longest = lengths[group[0] if group else index]
        padding += longest - lengths[index]
        is_full = (len(group) + 1) * longest > budget
        if group and (is_full or padding > budget * padding_share):
            yield group
            group, padding = [], 0
        group.append(index)
    if group:
        yield group
