import math

import numpy as np
import pytest

from checks.conformance.for_pytest import parametrize_with_checks
from reference.errors import InvalidInput


def learning_rate(layers, A, K, delta):
    if layers[0] != 1 or K < 1 or not 0 < delta < 1:
        raise ValueError("out of range")
    H, S = len(layers) - 1, sum(layers)
    return math.sqrt(H * math.log(H * S * A / delta) / (K * S * A))


def regression(regressors, targets, ridge):
    gram = ridge * np.eye(regressors.shape[1]) + regressors.T @ regressors
    return gram, np.linalg.solve(gram, regressors.T @ targets)


def checks_of(implementation, **options):
    return [parameter.values[0] for parameter in parametrize_with_checks(implementation, **options).args[1]]


@parametrize_with_checks({"learning_rate": learning_rate}, strict=True)
def test_a_right_function_passes_every_check(check):
    check()


def test_an_object_serves_and_outputs_may_be_a_tuple():
    checks = checks_of(type("Mine", (), {"regression": staticmethod(regression)})())
    assert len(checks) > 30
    for check in checks:
        check()


def test_a_wrong_function_fails_with_the_name_of_its_misreading():
    check = checks_of({"regression": lambda regressors, targets, ridge: regression(regressors, targets, 1)})[9]
    with pytest.raises(pytest.fail.Exception, match=r"(?s)line 8 .*unit-ridge"):
        check()


def test_accepting_invalid_input_fails_when_strict():
    check = next(c for c in checks_of({"learning_rate": lambda **_: 0.1}, strict=True) if "invalid" in c.entry.id)
    with pytest.raises(pytest.fail.Exception, match="invalid_input"):
        check()


@pytest.mark.parametrize("implementation", [object(), {"learningrate": learning_rate}])
def test_a_decorator_that_would_test_nothing_is_refused(implementation):
    with pytest.raises(InvalidInput):
        parametrize_with_checks(implementation)
