"""Global minimisation over a product of slices: descent first, and branch and bound if a gap remains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from reference.arrays import Array, Layered, Number, Vector
from reference.errors import SolverFailure
from reference.solvers.branch_and_bound import Program
from reference.solvers.slices import Slice, descend, tables_at

WIDTH = 1e-6  # of an enclosure that counts as closed: ten times SCIP's feasibility tolerance
# A relaxation's bound is attained up to rounding. Of a divergence, that leaves q within 2e-6 by Pinsker's inequality.
ATTAINED = 1e-12
NODE_LIMIT = 20_000
DESCENTS = 4  # at most, from one start; the second seldom gains anything


@dataclass(frozen=True)
class Enclosure:
    """An optimal value lies between these. The bounds come from floating-point solves: evidence, not a certificate."""

    lower: float
    upper: float
    nodes: int = 0  # of branch and bound

    def __str__(self) -> str:
        return f"[{self.lower:.9g}, {self.upper:.9g}] (floating-point bounds)"

    def require_closed(self, subject: str) -> None:
        if not self.upper - self.lower <= WIDTH:
            raise OpenGap(subject, self)


class OpenGap(SolverFailure):
    """The search ended before its best point was shown to be a global optimum."""

    def __init__(self, subject: str, enclosure: Enclosure) -> None:
        super().__init__(subject, enclosure)
        self.subject, self.enclosure = subject, enclosure

    def __str__(self) -> str:
        return (
            f"{self.subject} lies in {self.enclosure}, which is wider than {WIDTH:g}: branch and bound met its limits "
            f"after {self.enclosure.nodes:,} nodes. The shared set suits small instances only; use the rectangular set"
        )


class Problem(Protocol):
    """One cost of one table per slice, in the two forms that the two methods need."""

    @property
    def bound(self) -> float:
        """A lower bound on the cost, from a relaxation."""

    def cost(self, tables: Layered) -> tuple[float, Layered]:
        """The cost, which may be infinite, and its gradient in the tables."""

    def formulate(self, program: Program, tables: Layered, incumbent: float) -> Number:
        """Add variables and constraints, and return the cost. Points that cost more than `incumbent` may be cut off."""


def minimise_globally(problem: Problem, slices: Sequence[Slice], node_limit: int) -> tuple[list[Array], Enclosure]:
    """The best tables found, and an enclosure of the least cost whose upper end is their cost. It may be wide."""
    cost, tables = _local_minimum(problem, slices, [piece.innermost for piece in slices])
    if not any(len(piece.weights) for piece in slices):  # there is nothing to choose
        return tables, Enclosure(cost, cost)
    if cost - problem.bound <= ATTAINED:
        return tables, Enclosure(min(problem.bound, cost), cost)

    program = Program()
    objective = problem.formulate(program, tables_at(slices, [program.point_in(piece) for piece in slices]), cost)
    # The other half of the width is for what SCIP's points gain by violating constraints within its tolerance.
    search = program.minimise(objective, cutoff=cost - WIDTH / 2, gap=WIDTH / 2, node_limit=node_limit)
    if search.points is not None:
        members = [piece.member_near(w) for piece, w in zip(slices, search.points, strict=True)]
        cost, tables = min((cost, tables), _local_minimum(problem, slices, members), key=lambda found: found[0])
    disproved = search.lower > cost + WIDTH  # by a member that costs less
    lower = problem.bound if disproved else max(search.lower, problem.bound)
    return tables, Enclosure(min(lower, cost), cost, search.nodes)


def _local_minimum(problem: Problem, slices: Sequence[Slice], points: Sequence[Vector]) -> tuple[float, list[Array]]:
    """Descent can stall where a face meets the ball, and then gains from a fresh start."""
    cost = problem.cost(tables_at(slices, points))[0]
    for _ in range(DESCENTS):
        moved = descend(problem.cost, slices, points)
        lower = problem.cost(tables_at(slices, moved))[0]
        gain = cost - lower
        if gain > 0:
            cost, points = lower, moved
        if not gain > ATTAINED:
            break
    return cost, tables_at(slices, points)
