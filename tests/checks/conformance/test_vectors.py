import json
from collections import Counter
from functools import cache

import numpy as np
import pytest
from jsonschema import Draft202012Validator

from checks.conformance.generation import fresh_orders, stored_orders
from checks.conformance.recipes.ingredients import FAIR_CONDITION
from checks.conformance.vectors import schema_files, stored_vectors, vector_files
from checks.protocol.ops import OPS
from checks.protocol.server import as_json

# Test ids are numbers, because two ops have a claim's name inside theirs.
each_op = pytest.mark.parametrize("op", OPS, ids=map(str, range(len(OPS))))
stored = cache(stored_vectors)


def leaves(value):
    entries = list(value.values()) if isinstance(value, dict) else value
    return [leaf for entry in entries for leaf in leaves(entry)] if isinstance(entries, list) else [value]


def assert_same(made, kept, name):
    """Up to the last bits, which differ between BLAS builds, and which an ill-conditioned case magnifies."""
    made, kept = leaves(made), leaves(kept)
    assert [x for x in made if not isinstance(x, float)] == [x for x in kept if not isinstance(x, float)], name
    numbers = [[x for x in side if isinstance(x, float)] for side in (made, kept)]
    np.testing.assert_allclose(*numbers, rtol=1e-7, atol=1e-12, err_msg=name)


@each_op
def test_the_stored_vectors_are_what_the_recipes_give(op):
    """If a recipe was changed on purpose, see "Changing the vectors" in docs/protocol.md."""
    orders = [order for order in stored_orders() if order.recipe.op == op]
    assert [order.id for order in orders] == [case.id for case in stored(op)]
    for order, kept in zip(orders, stored(op), strict=True):
        made = order.make()
        assert (made.reason, made.strict, made.error) == (kept.reason, kept.strict, kept.error)
        assert_same(made.input, kept.input, kept.id)
        if "tie" not in kept.id:  # there the last bit chooses among right answers
            assert_same(made.output, kept.output, kept.id)


@each_op
def test_the_vectors_meet_their_schemas(op):
    schemas = {name: Draft202012Validator(json.loads(text)) for name, text in schema_files().items()}
    own = schemas[f"{op}.schema.json"]
    own.check_schema(own.schema)
    cases = sorted(stored(op), key=lambda case: case.length)
    for case in cases[: len(cases) // 2]:  # validation in Python is slow, and the larger half has the same form
        own.validate(as_json(case))
    case = next(case for case in cases if case.output)
    schemas["request.schema.json"].validate({"id": 1, "op": op, "input": case.input})
    schemas["reply.schema.json"].validate({"id": 1, "output": case.output})
    assert not own.is_valid(as_json(case) | {"input": {}})
    assert not own.is_valid(as_json(case) | {"error": "invalid_input"})


def test_there_are_500_certified_vectors_in_under_5_megabytes():
    cases = [case for op in OPS for case in stored(op)]
    certified = [case for case in cases if case.certified is not None]
    assert len(certified) >= 500
    assert all(case.certified <= 1e-11 * max(1, *map(abs, leaves(case.output))) for case in certified)
    assert sum(map(len, vector_files(cases).values())) < 5e6
    assert max(Counter(case.id for case in cases).values()) == 1
    assert {case.error for case in cases} == {None, "invalid_input", "empty_confidence_set"}


@each_op
def test_default_cases_are_fair(op):
    for case in (case for case in stored(op) if not case.strict):
        assert case.error is None
        holders = [case.input, case.output, *case.input.get("ellipsoids", ())]
        holders += [c for line in case.output.get("episodes", ()) for c in line["ellipsoids"]]
        assert all(np.linalg.cond(holder["gram"]) <= FAIR_CONDITION for holder in holders if "gram" in holder), case.id
        if op == "mirror_step":
            assert all(np.min(layer) > 0 for layer in case.output["q"]), case.id


def test_fresh_cases_depend_on_the_seed_alone():
    first, again, other = (next(fresh_orders(seed)).make() for seed in (1, 1, 2))
    assert first == again
    assert first.input != other.input
