"""Group texts by their length, so that little of a pass is spent on padding."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence

_ROW_LENGTHS = (64, 128, 256, 512, 1024)  # few, so that a GPU meets the same shapes again
_ALIGNMENT = 16  # of any other row length
_FULL_ENOUGH = 0.92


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


def packed(lengths: Sequence[int]) -> tuple[int, list[list[int]]]:
    """Return a row length, and the indices of the texts that share each row.

    Attention costs more in longer rows, so it takes the shortest that are nearly full.
    """
    longest = math.ceil(max(lengths) / _ALIGNMENT) * _ALIGNMENT
    tried = []
    for length in (*(each for each in _ROW_LENGTHS if each >= longest), longest):
        rows = _filled(lengths, length)
        if sum(lengths) >= _FULL_ENOUGH * length * len(rows):
            return length, rows
        tried.append((length, rows))
    return min(tried, key=lambda each: each[0] * len(each[1]))


def _filled(lengths: Sequence[int], row_length: int) -> list[list[int]]:
    """Fill one row after another, always with the longest text that still fits."""
    left, rows = sorted(range(len(lengths)), key=lengths.__getitem__), []
    while left:
        row, room = [], row_length
        while fitting := bisect_right(left, room, key=lengths.__getitem__):
            row.append(left.pop(fitting - 1))
            room -= lengths[row[-1]]
        rows.append(row)
    return rows
