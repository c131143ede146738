"""The geometry of boxes."""

from collections.abc import Iterable

from vqarc.records.sentence import Box


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def shared_area(one: Box, other: Box) -> float:
    return area(
        (max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3]))
    )


def iou(one: Box, other: Box) -> float:
    shared = shared_area(one, other)
    return shared and shared / (area(one) + area(other) - shared)


def share_inside(one: Box, other: Box) -> float:
    """How much of the first lies in the second."""
    shared = shared_area(one, other)
    return shared and shared / area(one)


def overlaps(one: Box, other: Box) -> tuple[float, float]:
    """Across and down, as shares of the smaller extent. Below zero they are gaps."""
    (x0, y0, x1, y1), (left, top, right, bottom) = one, other
    return (
        (min(x1, right) - max(x0, left)) / min(x1 - x0, right - left),
        (min(y1, bottom) - max(y0, top)) / min(y1 - y0, bottom - top),
    )


def around(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def with_margin(box: Box, size: tuple[int, int]) -> Box:
    """What a model is shown of a thing: a little more than its box, and no thin strip."""
    width, height = box[2] - box[0], box[3] - box[1]
    least = max(0.6 * max(width, height), 0.1 * max(size))
    across, down = ((max(1.15 * side, least) - side) / 2 for side in (width, height))
    return (
        max(box[0] - across, 0),
        max(box[1] - down, 0),
        min(box[2] + across, size[0]),
        min(box[3] + down, size[1]),
    )
