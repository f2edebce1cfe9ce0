"""Kernels, policies and losses whose entries are symbols, so that the reference's own functions can be proved."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
import sympy

from proofs_numeric.outcome import Outcome
from proofs_numeric.verdicts import proved_unless
from reference.arrays import Array, Number
from reference.layered_mdp import Shape

# One step; one inner layer; a single action; a layer of one state; and two inner layers of different sizes.
SHAPES = (
    Shape((1, 1), 3),
    Shape((1, 3, 1), 2),
    Shape((1, 2, 2, 1), 1),
    Shape((1, 2, 1, 2, 1), 2),
    Shape((1, 2, 3, 1), 2),
)


def symbols(name: str, size: tuple[int, ...], **assumptions: bool) -> Array:
    """An array of distinct real symbols."""
    return np.asarray(sympy.symarray(name, size, real=True, **assumptions))


def symbolic_tables(name: str, shape: Shape, **assumptions: bool) -> list[Array]:
    """A free symbol for each (s,a): a loss, an estimate of one, or any q."""
    return [symbols(f"{name}{h}", table, **assumptions) for h, table in enumerate(shape.tables)]


def symbolic_policy(name: str, shape: Shape) -> list[Array]:
    """Any π whose rows sum to 1."""
    return [_summing_to_one(layer) for layer in symbolic_tables(name, shape)]


def symbolic_kernel(name: str, shape: Shape) -> list[Array]:
    """Any P whose rows sum to 1."""
    return [
        _summing_to_one(symbols(f"{name}{h}", (states, shape.actions, successors)))
        for h, (states, successors) in enumerate(pairwise(shape.layers))
    ]


def first_nonzero(differences: Iterable[Number], where: str = "") -> str | None:
    """A witness that one of these rational functions, or arrays of them, is not identically 0, or None if all are."""
    for difference in differences:
        for entry in np.ravel(difference):
            numerator, _ = sympy.sympify(entry).as_numer_denom()
            if (remainder := _expanded(numerator)) != 0:
                term = sympy.Add.make_args(remainder.as_expr())[0]
                return f"{where}{', ' if where else ''}the two sides differ by a multiple of {term} + ..."
    return None


def on_every_shape(differences: Callable[[Shape], Iterable[Number]], remark: str = "") -> Outcome:
    """Prove that all the differences vanish identically, on each of `SHAPES`."""
    witnesses = (first_nonzero(differences(shape), f"layers {shape_name(shape)}") for shape in SHAPES)
    return proved_unless(next(filter(None, witnesses), None), f"{shapes_scope()} {remark}".strip())


def shapes_scope(shapes: Iterable[Shape] = SHAPES) -> str:
    """The scope of a proof that was made shape by shape."""
    return "For all real values on the layers " + "; ".join(map(shape_name, shapes)) + "."


def shape_name(shape: Shape) -> str:
    return f"({','.join(map(str, shape.layers))}) with A = {shape.actions}"


def _summing_to_one(free: Array) -> Array:
    free[..., -1] = sympy.Integer(1) - free[..., :-1].sum(axis=-1)
    return free


def _expanded(expression: Number) -> Number:
    """Sparse polynomial arithmetic, which is many times faster than `expand`. A logarithm counts as a variable."""
    atoms = expression.free_symbols | expression.atoms(sympy.Function)
    if not atoms:
        return sympy.expand(expression)
    return sympy.ring(sorted(atoms, key=str), sympy.QQ)[0].from_expr(expression)
