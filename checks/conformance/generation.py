"""From recipes to cases. A case depends on its id alone, so that the id is enough to make it again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from zlib import crc32

from numpy.random import default_rng

from checks.certificates.exact import CertificateError
from checks.certificates.refined import prove_empty
from checks.conformance.case import Case, Size
from checks.conformance.recipes import estimation, planning, programs, refusals, replays, shared_set
from checks.conformance.recipes.recipe import Recipe
from checks.conformance.true_answers import true_answer
from checks.protocol.answers import Record, ellipsoids_of
from checks.protocol.ops import OPS
from checks.protocol.server import as_json, outcome_of
from reference.errors import SolverFailure

_MODULES = (planning, estimation, programs, shared_set, replays, refusals)
RECIPES: list[Recipe] = sorted(
    (recipe for module in _MODULES for recipe in module.RECIPES), key=lambda recipe: list(OPS).index(recipe.op)
)

_MOST_DRAWS = 200


@dataclass(frozen=True)
class Order:
    """A case that is yet to be made."""

    id: str
    recipe: Recipe
    size: Size

    def make(self, draws: int = _MOST_DRAWS) -> Case | None:
        """The first draw that bites, is fair and has a certified answer, if there is one."""
        rng = default_rng(crc32(self.id.encode()))
        for _ in range(draws):
            try:
                if (given := self.recipe.build(self.size, rng)) is not None:
                    return self._answered(as_json(given))
            except (SolverFailure, CertificateError):  # with no answer that can be vouched for, nobody is judged
                continue
        return None

    def _answered(self, given: dict[str, object]) -> Case:
        recipe, op = self.recipe, OPS[self.recipe.op]
        known = self.id, recipe.op, recipe.reason, recipe.strict, given
        if recipe.error:
            _require_refusal(recipe, given)
            return Case(*known, error=recipe.error)
        if recipe.closed_form:
            return Case(*known, output=as_json(recipe.closed_form(**op.arguments(given))))
        output, bound = true_answer(recipe.op, given)
        return Case(*known, output=as_json(output), certified=bound)


def stored_orders() -> Iterator[Order]:
    for recipe in RECIPES:
        yield from (Order(f"{recipe.id}-{index:03}", recipe, size) for index, size in enumerate(recipe.sizes))


def fresh_orders(seed: int) -> Iterator[Order]:
    for recipe in RECIPES:
        for name in (f"{recipe.id}-seed{seed}-{index}" for index in range(recipe.fresh)):
            yield Order(name, recipe, recipe.fresh_size(default_rng([crc32(name.encode()), 1])))


def generate_vectors(advance: Callable[[int], None] = lambda _: None) -> list[Case]:
    """Every stored vector, made afresh."""
    vectors = []
    for order in stored_orders():
        if (case := order.make()) is None:
            raise SolverFailure(f"no draw gives the vector {order.id}")
        vectors.append(case)
        advance(1)
    return vectors


def _require_refusal(recipe: Recipe, given: Record) -> None:
    """The reference must refuse the input as the recipe says, and a set that is called empty must be proved so."""
    op = OPS[recipe.op]
    if outcome_of(lambda: op.answer(given)).get("error", {}).get("kind") != recipe.error:
        raise SolverFailure(f"the reference does not answer {recipe.error}")
    if recipe.error == "empty_confidence_set" and "ellipsoids" in given:
        arguments = op.arguments(given)
        features = arguments["features"]
        if prove_empty(features, ellipsoids_of(arguments["ellipsoids"], features), arguments["set"]) is None:
            raise SolverFailure("the set is not provably empty")
