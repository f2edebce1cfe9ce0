"""Compiled packs against the numpy arrays that define them."""

import numba
import numpy as np
import pytest

from reference.solvers.dense import aligned_zeros
from reference.solvers.pack_systems import BLOCK, solve_in_place
from reference.solvers.packs import LANES, lanes_of, larger, largest, packed, smaller, total, where


def every_operation(inputs, outputs):
    x, y, results = packed(inputs)[0, 0], packed(inputs)[1, 1], packed(outputs)
    results[0] = (x + y) * 2 - x / y
    results[1] = where(x < y, -x, 3) + (x > 0) * abs(y) + (y == 2)
    results[2] = larger(x, y) - smaller(x, 0.5)
    results[3] = 1
    results[3] += x
    results[3] *= y
    results[3] -= x
    results[3] /= y
    return total(y), largest(x), lanes_of(packed(inputs))[1, 0, 5]


def test_compiled_operations_mean_what_numpy_means():
    inputs = np.random.default_rng(0).integers(1, 5, (2, 2 * LANES)) * np.tile([1.0, -1.0], LANES)
    inputs[0, 3], inputs[1, LANES] = np.nan, 2
    ours, numpys = np.zeros(4 * LANES), np.zeros(4 * LANES)
    assert numba.njit(every_operation)(inputs, ours) == every_operation(inputs, numpys)
    np.testing.assert_array_equal(ours, numpys)


@pytest.mark.parametrize("compiled", [False, True])
def test_vectors_start_on_a_cache_line(compiled):
    allocate = numba.njit(lambda count, size: aligned_zeros(count, size)) if compiled else aligned_zeros
    arrays = [allocate(count, LANES + 1) for count in range(1, 20)]  # all alive at once, so at different addresses
    for count, array in enumerate(arrays, start=1):
        assert array.ctypes.data % 64 == 0
        np.testing.assert_array_equal(array, np.zeros((count, 2 * LANES)))


@numba.njit
def solve(matrix, right_sides, size, columns):
    solve_in_place(packed(matrix), packed(right_sides), size, columns)


@pytest.mark.parametrize(("size", "columns"), [(1, 1), (3, 4), (8, 11)])
def test_eight_systems_at_once_match_lapack(size, columns):
    rng = np.random.default_rng(size)
    matrix = rng.normal(size=(size, size, LANES)) + 10 * np.eye(size)[..., None]
    right_sides = rng.normal(size=(size, columns + BLOCK, LANES))
    expected = np.linalg.solve(matrix.transpose(2, 0, 1), right_sides.transpose(2, 0, 1)).transpose(1, 2, 0)
    solve(matrix.reshape(size, -1), right_sides.reshape(size, -1), size, columns)
    np.testing.assert_allclose(right_sides[:, :columns], expected[:, :columns], rtol=0, atol=1e-14)
