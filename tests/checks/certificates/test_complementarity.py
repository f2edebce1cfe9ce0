import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from checks.certificates.exact import array_of, column_of, matrix_of, rationals
from checks.certificates.polisher.complementarity import Infeasible, least_push

# Small integers make ties, repeated faces and dependent faces common.
SMALL = st.integers(-2, 2)


@settings(max_examples=200)
@given(arrays(np.int64, (5, 3), elements=SMALL, fill=st.nothing()), arrays(np.int64, 5, elements=SMALL))
def test_the_result_meets_its_own_optimality_conditions(normals, offsets):
    spread, start = rationals(normals @ normals.T), rationals(offsets)
    try:
        push = array_of(least_push(matrix_of(spread), column_of(start)))[:, 0]
    except Infeasible as proof:
        ray = array_of(proof.ray)[:, 0]
        assert ray.min() >= 0 and (spread @ ray == 0).all() and ray @ start < 0
    else:
        point = start + spread @ push
        assert push.min() >= 0 and point.min() >= 0 and push @ point == 0
