"""Run ordinary Python on z3 reals, once for each branch that some input can take."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partialmethod
from typing import TypeVar

import numpy as np
import z3

from proofs_numeric.real_arithmetic import Formula, counterexample
from reference.arrays import Array

T = TypeVar("T")


@dataclass
class Path:
    """One run. It repeats the decisions in `script`, and after them notes every fork that it passes."""

    conditions: list[Formula]
    script: Sequence[bool]
    decisions: list[bool] = field(default_factory=list)
    forks: list[list[bool]] = field(default_factory=list)

    def numbers(self, terms: Sequence[Formula]) -> Array:
        return np.array([Traced(term, self) for term in terms])

    def decide(self, condition: Formula) -> bool:
        if len(self.decisions) < len(self.script):
            taken = self.script[len(self.decisions)]
        else:
            taken = counterexample(self.conditions, z3.Not(condition)) is not None  # it can be true
            if taken and counterexample(self.conditions, condition) is not None:  # and it can be false
                self.forks.append([*self.decisions, False])
        self.decisions.append(taken)
        self.conditions.append(condition if taken else z3.Not(condition))
        return taken


@dataclass(frozen=True, eq=False)
class Traced:
    """A real number whose comparisons the path decides. Any operation that is not listed here raises."""

    term: Formula
    path: Path

    def _apply(self, operation: Callable[[Formula, Formula], Formula], other: "Traced | int") -> "Traced":
        return Traced(operation(self.term, other.term if isinstance(other, Traced) else other), self.path)

    def _compare(self, relation: Callable[[Formula, Formula], Formula], other: "Traced | int") -> bool:
        return self.path.decide(self._apply(relation, other).term)

    def __bool__(self) -> bool:
        return self != 0

    __add__ = __radd__ = partialmethod(_apply, operator.add)
    __sub__ = partialmethod(_apply, operator.sub)
    __rsub__ = partialmethod(_apply, lambda x, y: y - x)
    __lt__ = partialmethod(_compare, operator.lt)
    __le__ = partialmethod(_compare, operator.le)
    __gt__ = partialmethod(_compare, operator.gt)
    __ge__ = partialmethod(_compare, operator.ge)
    __eq__ = partialmethod(_compare, operator.eq)


def every_branch(run: Callable[[Path], T], assumptions: Sequence[Formula]) -> Iterator[tuple[list[Formula], T]]:
    """Each branch's conditions and result. Every input that meets the assumptions meets the conditions of one."""
    scripts: list[list[bool]] = [[]]
    while scripts:
        path = Path(list(assumptions), scripts.pop())
        result = run(path)
        scripts += path.forks
        yield path.conditions, result
