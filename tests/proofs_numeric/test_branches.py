import z3

from proofs_numeric.branches import every_branch
from proofs_numeric.real_arithmetic import counterexample

TERMS = z3.Reals("x y z")


def sort(path):
    return [number.term for number in sorted(path.numbers(TERMS))]


def test_sorting_three_numbers_has_six_branches_that_cover_all_inputs():
    branches = list(every_branch(sort, []))
    assert len(branches) == 6
    assert counterexample([], z3.Or([z3.And(conditions) for conditions, _ in branches])) is None
    assert all(counterexample(conditions, z3.And(a <= b, b <= c)) is None for conditions, (a, b, c) in branches)


def test_branches_that_the_assumptions_rule_out_are_not_taken():
    x, y, z = TERMS
    assert [str(result) for _, result in every_branch(sort, [z < y, y < x])] == ["[z, y, x]"]


def test_the_truth_of_a_number_is_a_branch_too():
    assert sorted(result for _, result in every_branch(lambda path: bool(path.numbers(TERMS)[0]), [])) == [False, True]
