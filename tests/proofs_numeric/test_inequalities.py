import pytest
import sympy

from proofs_numeric.inequalities import calculus_proof
from proofs_numeric.outcome import Verdict

x = sympy.Symbol("x", nonnegative=True)


@pytest.mark.parametrize(
    ("f", "end", "verdict"),
    [
        (sympy.exp(x) - 1 - x, None, Verdict.PROVED),
        (x * (1 - x), 1, Verdict.PROVED),
        (x * (1 - x), 2, Verdict.REFUTED),
        (x - sympy.Rational(1, 100), None, Verdict.REFUTED),  # it rises, but from below 0
        (5 - x, None, Verdict.INCONCLUSIVE),  # false only beyond the grid
        ((x - sympy.Rational(1, 32)) ** 2 - sympy.Rational(1, 10**6), 1, Verdict.INCONCLUSIVE),  # and between it
    ],
    ids=str,
)
def test_calculus_proves_nothing_false(f, end, verdict):
    assert calculus_proof(f, x, "", end).verdict is verdict
