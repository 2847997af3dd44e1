"""A word lattice."""

from msgspec import Struct


class Arc(Struct, frozen=True):
    source: int
    target: int
    word: str  # empty where nothing was said
    start: float
    end: float
    score: float  # natural log of a probability


class Lattice(Struct, frozen=True):
    """Nodes are numbered so that every arc leads upwards.

    Paths run from node 0 to the last; arcs are in target order.
    """

    nodes: int
    arcs: tuple[Arc, ...]
