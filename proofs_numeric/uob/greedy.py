"""The greedy step of Comp-UOB solves its linear program: a proof about the solver's own source code."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, permutations
from typing import TypeAlias

import numpy as np
import z3

from proofs_numeric.branches import Path, every_branch
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.real_arithmetic import Formula, counterexample
from proofs_numeric.verdicts import proved_unless
from reference.arrays import Array
from reference.solvers.boxes import fill_greedily

Fill: TypeAlias = Callable[[Array, Array, Array], Array]
SOURCE: Fill = fill_greedily.py_func  # type: ignore[attr-defined]  # the function that numba compiles
MOST_SUCCESSORS = 6


def from_the_wrong_end(lower: Array, upper: Array, order: Array) -> Array:
    return SOURCE(lower, upper, order[::-1])


def ignoring_lower_bounds(lower: Array, upper: Array, order: Array) -> Array:
    return SOURCE(lower - lower, upper, order)


def check_greedy_step(context: Context, fill: Fill = SOURCE) -> Outcome:
    every_order_up_to = context.pick(3, 4)
    orders = [order for size in range(1, every_order_up_to + 1) for order in permutations(range(size))]
    orders += [(*range(1, size), 0) for size in range(every_order_up_to + 1, MOST_SUCCESSORS + 1)]
    return proved_unless(
        next((witness for order in orders for witness in _failures(fill, order)), None),
        f"For all real bounds that admit a distribution and all real values, on every branch of the code: in every "
        f"order of up to {every_order_up_to} successors, and in one order for each size up to {MOST_SUCCESSORS}.",
    )


def _failures(fill: Fill, order: Sequence[int]) -> Iterator[str]:
    """Values that fall along `order` are a constant plus a non-negative mix of the indicators of its prefixes.

    So a member is optimal for all such values exactly if no rival has more mass on any prefix, which is linear.
    """
    lower, upper, rival = (z3.RealVector(name, len(order)) for name in ("lower", "upper", "rival"))

    def is_member(p: Sequence[Formula]) -> list[Formula]:
        return [z3.Sum(p) == 1, *(z3.And(low <= x, x <= high) for low, x, high in zip(lower, p, upper, strict=True))]

    for conditions, p in every_branch(partial(_one_row, fill, lower, upper, order), is_member(rival)):
        leads = [lead >= 0 for lead in accumulate(p[j] - rival[j] for j in order)]
        if (values := counterexample(conditions, z3.And(*is_member(p), *leads))) is not None:
            yield f"in the order {order}: {values}"


def _one_row(
    fill: Fill, lower: Sequence[Formula], upper: Sequence[Formula], order: Sequence[int], path: Path
) -> list[Formula]:
    (row,) = fill(path.numbers(lower)[None], path.numbers(upper)[None], np.array(order))
    return [entry.term for entry in row]
