"""A recipe makes cases of one kind at any size, so the same code gives vectors, fresh cases and shrunk ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.random import Generator

from checks.conformance.case import Refusal, Size
from checks.protocol.answers import Record

Input: TypeAlias = dict[str, Any]
Build: TypeAlias = Callable[[Size, Generator], Input | None]  # None: this draw would not bite, or would not be fair


@dataclass(frozen=True)
class Recipe:
    """One vector is stored for each of `sizes`, and each run adds `fresh` cases from its own seed."""

    op: str
    name: str
    reason: str
    build: Build
    sizes: Sequence[Size]
    fresh: int = 1
    strict: bool = False
    error: Refusal | None = None
    any_size: Callable[[Generator], Size] | None = None  # for fresh cases; they take one of `sizes` otherwise
    closed_form: Callable[..., Record] | None = None  # for answers that no certificate covers

    @property
    def id(self) -> str:
        return f"{self.op}-{self.name}"

    def fresh_size(self, rng: Generator) -> Size:
        return self.any_size(rng) if self.any_size else self.sizes[int(rng.integers(len(self.sizes)))]


ONE_STEP = Size((1, 1), 3, 2, 2)
SMALLEST = Size((1, 1), 1, 1, 1)
TWO_STEPS = Size((1, 2, 1), 2, 2, 2)
TINY = Size((1, 2, 2, 1), 2, 2, 2)
CUBE = Size((1, 3, 3, 3, 1), 3, 3, 3)  # every axis alike, so that swapped axes still fit
UNEVEN = Size((1, 3, 5, 2, 1), 4, 6, 7)  # every axis different
BOTTLENECK = Size((1, 3, 1, 2, 1), 2, 3, 4)
ONE_ACTION = Size((1, 2, 3, 1), 1, 3, 3)
ONE_FEATURE = Size((1, 3, 2, 1), 2, 1, 3)
MANY_ACTIONS = Size((1, 2, 1), 11, 3, 2)
LONG = Size((1, 2, 3, 2, 2, 2, 2, 3, 2, 2, 2, 2, 1), 2, 3, 3)
WIDE = Size((1, 11, 9, 1), 2, 4, 3)

EDGES = (SMALLEST, ONE_STEP, ONE_ACTION, ONE_FEATURE, BOTTLENECK)
ORDINARY = (TWO_STEPS, TINY, CUBE, UNEVEN)
LARGE = (MANY_ACTIONS, LONG, WIDE)


def ordinary_size(rng: Generator) -> Size:
    """Two to four steps, two to four states a layer, and at least two of everything else."""
    inner = rng.integers(2, 5, rng.integers(1, 4)).tolist()
    return Size((1, *inner, 1), int(rng.integers(2, 5)), int(rng.integers(2, 7)), int(rng.integers(2, 12)))


def dimensions_and_counts(pairs: Iterable[tuple[int, int]]) -> list[Size]:
    """Sizes for the ops that know d and n, but no layers."""
    return [Size(dimension=dimension, count=count) for dimension, count in pairs]
