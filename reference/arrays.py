"""Names for the arrays of the paper. Each is a list over the layers h = 0..H-1, and a state counts within its layer.

An array holds floats or, with dtype `object`, exact numbers such as Fractions and sympy expressions.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

Number: TypeAlias = Any  # a float, a Fraction or a sympy expression: they share no useful base type
Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = Array
Matrix: TypeAlias = Array
Layered: TypeAlias = Sequence[Array]

Features: TypeAlias = Layered  # φ(s'|s,a) as [h][s, a, s', i]
Kernel: TypeAlias = Layered  # P_h(s'|s,a) as [h][s, a, s']
Policy: TypeAlias = Layered  # π(a|s) as [h][s, a]
Loss: TypeAlias = Layered  # ℓ(s,a) as [h][s, a]
Occupancy: TypeAlias = Layered  # q(s,a) as [h][s, a]
LogOccupancy: TypeAlias = Layered  # ln q(s,a) as [h][s, a], with −∞ where q is 0


def inner_product(first: Layered, second: Layered) -> Number:
    """⟨x, y⟩ = Σ_{s,a} x(s,a) y(s,a), over all layers."""
    return sum(x.ravel() @ y.ravel() for x, y in zip(first, second, strict=True))
