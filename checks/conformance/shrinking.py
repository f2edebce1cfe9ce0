"""A smaller case that fails in the same way. Each is made by the failing case's recipe, so it is valid and fair."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import msgspec

from checks.conformance.case import Case, Size
from checks.conformance.generation import Order
from checks.failures import Failure
from reference.errors import InvalidInput

_MOST_TRIALS = 40
_DRAWS = 8  # at a size that is too small to bite, no number of draws would do


def shrink(case: Case, failure: Failure, order: Order, fails: Callable[[Case], Failure | None]) -> Case:
    """`order` made `case`. `fails` runs a case, and returns its failure if that is of the same kind."""
    case, trials = _cut_short(case, failure), 0
    sizes = _smaller(order.size)
    while trials < _MOST_TRIALS and (size := next(sizes, None)):
        trials += 1
        try:
            trial = replace(order, id=f"{order.recipe.id}-shrunk-{trials}", size=size).make(_DRAWS)
        except (InvalidInput, IndexError):  # the recipe needs a layer or an entry that this size lacks
            continue
        if trial and trial.length < case.length and (found := fails(trial)):
            case, sizes = _cut_short(trial, found), _smaller(size)
    return case


def _cut_short(case: Case, failure: Failure) -> Case:
    """A replay up to the episode that failed."""
    last = failure.place.get("episode")
    if last is None or case.output is None:
        return case
    given, output = ({**record, "episodes": record["episodes"][:last]} for record in (case.input, case.output))
    return msgspec.structs.replace(case, input=given, output=output)


def _smaller(size: Size) -> Iterator[Size]:
    """Big steps first."""
    inner = size.layers[1:-1]
    layers = [inner[: len(inner) // 2], inner[:-1], tuple(min(n, 2) for n in inner), tuple(n - (n > 1) for n in inner)]
    options = [replace(size, layers=(1, *states, 1)) for states in layers]
    for axis in ("count", "dimension", "actions"):
        length = getattr(size, axis)
        options += [replace(size, **{axis: max(1, less)}) for less in (length // 2, length - 1)]
    return (option for option in dict.fromkeys(options) if option != size)
