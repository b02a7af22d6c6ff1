"""Showing a view to a network, in one pose or several."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle
from typing import NamedTuple

import numpy as np

from capsight.frames.view import Image, View
from capsight.network.graph import Floats, Graph
from capsight.network.square import square, square_view, upright


class Pose(NamedTuple):
    """Of a square whose brighter side has been turned to the top."""

    turns: int
    mirrored: bool


UPRIGHT = Pose(0, False)
SECOND_POSES = Pose(1, True), Pose(2, False), Pose(3, True)


class Look(NamedTuple):
    """A network's outputs, and how the square lay for them."""

    logits: Floats
    maps: Floats
    features: Floats
    pose: Pose  # from the frame's own

    def as_in_frame(self, grids: Floats) -> Floats:
        """The maps or the features, lying as the frame does."""
        return np.rot90(grids[:, :: -1 if self.pose.mirrored else 1], -self.pose.turns, (1, 2))


def look(graph: Graph, picture: Image, pose: Pose = UPRIGHT) -> Look:
    turned, turns = upright(picture, *pose)
    return Look(*graph.run(turned), Pose(turns, pose.mirrored))


def second_looks(graphs: Sequence[Graph], image: Image, view: View) -> Iterator[Look]:
    """The networks take the poses in turn. Each runs only when its look is asked for."""
    picture = cache(lambda size: square(image, view, square_view(view, size)))
    for pose, graph in zip(SECOND_POSES, cycle(graphs), strict=False):
        yield look(graph, picture(graph.size), pose)


def joint_logits(looks: Sequence[Look]) -> Floats:
    """The first look counts as much as the rest together: each size sees what the other misses."""
    first, *rest = (each.logits for each in looks)
    return (first + sum(rest) / len(rest)) / 2 if rest else first
