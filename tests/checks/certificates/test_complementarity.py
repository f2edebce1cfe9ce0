import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from checks.certificates.exact import rationals
from checks.certificates.polisher.complementarity import Infeasible, least_push

# Small integers make ties, repeated faces and dependent faces common.
SMALL = st.integers(-2, 2)


@settings(max_examples=200)
@given(arrays(np.int64, (5, 3), elements=SMALL, fill=st.nothing()), arrays(np.int64, 5, elements=SMALL))
def test_the_result_meets_its_own_optimality_conditions(normals, offsets):
    spread, start = rationals(normals @ normals.T), rationals(offsets)
    try:
        push = least_push(spread, start)
    except Infeasible as proof:
        assert proof.ray.min() >= 0 and (spread @ proof.ray == 0).all() and proof.ray @ start < 0
    else:
        point = start + spread @ push
        assert push.min() >= 0 and point.min() >= 0 and push @ point == 0
