from contextlib import suppress

import numpy as np
from flint import arb_mat, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from checks.certificates.exact import array_of, column_of, matrix_of, rationals
from checks.certificates.polisher.complementarity import Infeasible, least_push, positive

# Small integers make ties, repeated faces and dependent faces common.
SMALL = st.integers(-2, 2)


NORMALS, OFFSETS = arrays(np.int64, (5, 3), elements=SMALL, fill=st.nothing()), arrays(np.int64, 5, elements=SMALL)


@settings(max_examples=200)
@given(NORMALS, OFFSETS, OFFSETS)
def test_the_result_meets_its_own_optimality_conditions(normals, offsets, earlier_offsets):
    spread, start = rationals(normals @ normals.T), rationals(offsets)
    guess = []
    with suppress(Infeasible):
        guess = positive(least_push(matrix_of(spread), column_of(earlier_offsets)))
    try:
        push = array_of(least_push(matrix_of(spread), column_of(start), guess))[:, 0]
    except Infeasible as proof:
        ray = array_of(proof.ray)[:, 0]
        assert ray.min() >= 0 and (spread @ ray == 0).all() and ray @ start < 0
    else:
        point = start + spread @ push
        assert push.min() >= 0 and point.min() >= 0 and push @ point == 0


@settings(max_examples=200)
@given(NORMALS, OFFSETS)
def test_balls_reach_the_point_that_rationals_do(normals, offsets):
    spread, start = matrix_of(normals @ normals.T) / 3, column_of(offsets) / 7  # so that every number is rounded
    with suppress(Infeasible), ctx.workprec(256):
        exact = spread * least_push(spread, start)
        rounded = arb_mat(spread) * least_push(arb_mat(spread), arb_mat(start))
        assert all(abs(error) < 1e-50 for error in (rounded - exact).entries())
