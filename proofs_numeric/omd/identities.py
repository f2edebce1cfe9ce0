"""The algebra of the mirror step, proved by running the reference on symbols."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import sympy

from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome
from proofs_numeric.symbolic import on_every_shape, symbolic_tables
from reference.arrays import Array, LogOccupancy, Loss, Number, Occupancy, inner_product
from reference.layered_mdp import Shape
from reference.mirror_descent import divergence, mirror_objective, potential, unconstrained_step

Divergence: TypeAlias = Callable[[Occupancy, Occupancy, Callable[[Number], Number]], Number]
FirstStep: TypeAlias = Callable[[LogOccupancy, Loss, Number], LogOccupancy]


def normalised_divergence(q: Occupancy, other: Occupancy, ln: Callable[[Number], Number]) -> Number:
    """Wrong: Σ q ln(q/q') alone, although q̃ does not sum to 1."""
    return divergence(q, other, ln) + sum((x - y).sum() for x, y in zip(q, other, strict=True))


def exchanged_divergence(q: Occupancy, other: Occupancy, ln: Callable[[Number], Number]) -> Number:
    return divergence(other, q, ln)


def ascending(log_q: LogOccupancy, loss_estimate: Loss, eta: Number) -> LogOccupancy:
    return unconstrained_step(log_q, loss_estimate, -eta)


def check_bregman(context: Context, distance: Divergence = divergence) -> Outcome:
    def differences(shape: Shape) -> Iterator[Number]:
        a, b = (symbolic_tables(name, shape, positive=True) for name in "ab")
        tangent = potential(b, sympy.log) + inner_product(_gradient(potential(b, sympy.log), b), _minus(a, b))
        yield distance(a, b, sympy.log) - (potential(a, sympy.log) - tangent)

    return on_every_shape(differences, "All entries are positive.")


def check_three_point(context: Context, distance: Divergence = divergence) -> Outcome:
    def differences(shape: Shape) -> Iterator[Number]:
        a, b, c = (symbolic_tables(name, shape, positive=True) for name in "abc")
        slope = _minus(_entrywise(sympy.log, b), _entrywise(sympy.log, c))
        detour = distance(a, b, sympy.log) + distance(b, c, sympy.log)
        yield distance(a, c, sympy.log) - detour - inner_product(slope, _minus(a, b))

    return on_every_shape(differences, "All entries are positive.")


def check_two_step(context: Context, first_step: FirstStep = unconstrained_step) -> Outcome:
    """Two objectives whose difference does not depend on q have the same minimisers over any set."""
    eta = sympy.Symbol("eta", positive=True)

    def differences(shape: Shape) -> list[Array]:
        q = symbolic_tables("q", shape, positive=True)
        log_previous, estimate = symbolic_tables("r", shape), symbolic_tables("l", shape)
        target = _entrywise(sympy.exp, first_step(log_previous, estimate, eta))
        objective = mirror_objective(q, _entrywise(sympy.exp, log_previous), estimate, eta, sympy.log)
        return _gradient(objective - divergence(q, target, sympy.log), q)

    return on_every_shape(differences, "All entries of q and q̂ are positive.")


def _entrywise(function: Callable[[Number], Number], tables: Occupancy) -> list[Array]:
    return [np.asarray(np.frompyfunc(function, 1, 1)(layer)) for layer in tables]


def _gradient(expression: Number, variables: Occupancy) -> list[Array]:
    return _entrywise(expression.diff, variables)


def _minus(first: Occupancy, second: Occupancy) -> list[Array]:
    return [x - y for x, y in zip(first, second, strict=True)]
