"""Global minimisation of a polynomial or entropic program by SCIP's spatial branch and bound, in floating point."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

import numpy as np
import pyscipopt
from numpy.typing import ArrayLike

from reference.arrays import Array, Number, Vector
from reference.errors import SolverFailure
from reference.solvers.slices import Slice

SETTINGS = {
    # SCIP retries a hard LP with tolerances 1000 times smaller, and below 1e-10 its LP solver prints a complaint.
    "numerics/feastol": 1e-7,
    "propagating/obbt/dualfeastol": 1e-7,
    "constraints/nonlinear/tightenlpfeastol": False,
    # Substituting 1 − y for x would turn the convex x ln x into a sum that SCIP no longer knows to be convex.
    "presolving/donotaggr": True,
    "presolving/donotmultaggr": True,
    "propagating/obbt/freq": 3,  # tightening bounds by LP below the root saves most of the nodes
    "misc/catchctrlc": False,  # its handler prints, and swallows the interrupt
}
# Each constraint may be off by the feasibility tolerance. Scaled up, many of them together are off by less.
MAGNIFICATION = 100
NODES_AT_A_TIME = 20  # Python sees Ctrl-C only between two calls to SCIP
# A node costs from a millisecond to seconds. These limits bound the work, and unlike a clock they are repeatable.
MOST_LP_ITERATIONS = 1_000_000
MOST_VARIABLES = 300


@dataclass(frozen=True, eq=False)
class Search:
    """A lower bound on a minimum, and the best values found for `Program.points`, if any."""

    lower: float
    points: list[Vector] | None
    nodes: int


class Program:
    """Variables are arrays of objects, so that formulas written for numbers also state constraints."""

    def __init__(self) -> None:
        self.model = pyscipopt.Model()
        self.model.hideOutput()
        self.model.setHeuristics(pyscipopt.SCIP_PARAMSETTING.FAST)
        self.model.setParams(SETTINGS)
        self.points: list[Vector] = []

    def variables(self, lower: ArrayLike, upper: ArrayLike) -> Array:
        add = np.frompyfunc(lambda low, high: self.model.addVar(lb=low, ub=high), 2, 1)
        return np.asarray(add(lower, upper))

    def point_in(self, piece: Slice) -> Vector:
        """New variables w that range over a slice. `minimise` reports their values."""
        slopes, offsets = piece.faces
        w = self.variables(-piece.extent, piece.extent)
        for entry in slopes @ w + offsets:
            self.model.addCons(MAGNIFICATION * entry >= 0)
        if len(w):
            self.model.addCons(MAGNIFICATION * ((piece.weights * w) ** 2).sum() <= MAGNIFICATION)
        self.points.append(w)
        return w

    def require_zero(self, expressions: Iterable[Number]) -> None:
        for expression in expressions:
            for entry in np.ravel(np.array(expression, dtype=object)):
                self.model.addCons(MAGNIFICATION * entry == 0)

    def x_log_x(self, variables: Array) -> Array:
        """Stand-ins for x ln x, for x ∈ [0, 1] in an objective that is minimised. SCIP knows the product as convex."""
        above = self.variables(np.full(variables.shape, -MAGNIFICATION), 0)
        for x, ceiling in zip(variables.flat, above.flat, strict=True):
            if x.getUbOriginal() > 0:
                self.model.addCons(MAGNIFICATION * x * pyscipopt.log(x) <= ceiling)
        return above / MAGNIFICATION

    def minimise(self, objective: Number, cutoff: float, gap: float, node_limit: int) -> Search:
        """Search until the lower bound reaches `cutoff`, or is within `gap` of a point, or a limit is reached."""
        model = self.model
        if model.getNVars() > MOST_VARIABLES:
            return Search(-inf, None, nodes=0)
        model.setObjective(MAGNIFICATION * objective)
        model.setObjlimit(min(MAGNIFICATION * cutoff, model.infinity()))
        model.setParam("limits/absgap", MAGNIFICATION * gap)
        for nodes in (*range(NODES_AT_A_TIME, node_limit, NODES_AT_A_TIME), node_limit):
            model.setParam("limits/totalnodes", nodes)
            try:
                model.optimize()
            except Exception as error:  # PySCIPOpt has no narrower type
                raise SolverFailure(f"branch and bound broke down: {error}") from error
            if model.getStatus() != "totalnodelimit" or model.getNLPIterations() > MOST_LP_ITERATIONS:
                break
        if model.getStatus() == "infeasible":  # nothing is below the cutoff
            return Search(cutoff, None, model.getNTotalNodes())
        points = [np.array([model.getVal(x) for x in w]) for w in self.points] if model.getNSols() else None
        return Search(min(model.getDualbound() / MAGNIFICATION, cutoff), points, model.getNTotalNodes())
