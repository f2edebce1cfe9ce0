"""Which cases a run is made of: the stored vectors, and fresh cases from its seed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from checks.conformance.case import Case
from checks.conformance.generation import Order, fresh_orders, stored_orders
from checks.conformance.vectors import stored_vectors
from checks.protocol.fields import SETS
from checks.protocol.ops import OPS


@dataclass(frozen=True)
class Entry:
    """A case at hand, or an order for one that is made only if it comes to be run. The order serves to shrink it."""

    id: str
    op: str
    set: str | None
    case: Case | None = None
    order: Order | None = None

    @classmethod
    def of(cls, case: Case, order: Order | None = None) -> "Entry":
        return cls(case.id, case.op, case.set, case, order)

    def make(self) -> Case | None:
        return self.case or (self.order.make() if self.order else None)


def select(*, strict: bool = False, seed: int = 0, ops: Sequence[str] = tuple(OPS), pattern: str = "*") -> list[Entry]:
    """`pattern` is an id, with wildcards as in a shell. A seed that it spells out replaces `seed`."""
    if spelled := re.search(r"-seed(\d+)-", pattern):
        seed = int(spelled[1])
    return [entry for op in ops for entry in _entries(op, strict, seed) if fnmatchcase(entry.id, pattern)]


def _entries(op: str, strict: bool, seed: int) -> Iterator[Entry]:
    orders = {order.id: order for order in stored_orders()}
    yield from (Entry.of(case, orders.get(case.id)) for case in stored_vectors(op) if strict or not case.strict)
    for order in fresh_orders(seed):
        if order.recipe.op == op and (strict or not order.recipe.strict):
            set_name = next((name for name in SETS if order.recipe.name.startswith(name)), None)
            yield Entry(order.id, op, set_name, order=order)
