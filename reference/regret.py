"""Section 3: the regret R(K), and its form in occupancy measures, Eq. (1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from reference.arrays import Array, Kernel, Loss, Number, Policy, inner_product
from reference.occupancy import occupancy_measure
from reference.values import best_policy, expected_loss


def add_losses(first: Loss, second: Loss) -> list[Array]:
    """(ℓ + ℓ')(s,a) = ℓ(s,a) + ℓ'(s,a)."""
    return [x + y for x, y in zip(first, second, strict=True)]


def best_policy_in_hindsight(kernel: Kernel, losses: Sequence[Loss]) -> list[Array]:
    """Section 3: π* ∈ argmin_π Σ_k ℓ_k(π). As ℓ(π) is linear in ℓ, it is the best policy for Σ_k ℓ_k."""
    return best_policy(kernel, reduce(add_losses, losses))


def regret(
    kernel: Kernel, policies: Sequence[Policy], losses: Sequence[Loss], comparator: Policy | None = None
) -> Number:
    """Section 3: R(K) = Σ_k ℓ_k(π_k) − Σ_k ℓ_k(π*), or the same against another `comparator` than π*."""
    if comparator is None:
        comparator = best_policy_in_hindsight(kernel, losses)
    return sum(
        expected_loss(kernel, policy, loss) - expected_loss(kernel, comparator, loss)
        for policy, loss in zip(policies, losses, strict=True)
    )


def regret_from_occupancies(
    kernel: Kernel, policies: Sequence[Policy], losses: Sequence[Loss], comparator: Policy | None = None
) -> Number:
    """Eq. (1): R(K) = Σ_k ⟨q^{P,π_k} − q*, ℓ_k⟩."""
    if comparator is None:
        comparator = best_policy_in_hindsight(kernel, losses)
    best = occupancy_measure(kernel, comparator)
    return sum(
        inner_product(occupancy_measure(kernel, policy), loss) - inner_product(best, loss)
        for policy, loss in zip(policies, losses, strict=True)
    )


@dataclass(frozen=True, eq=False)
class RegretLedger:
    """R(K) in constant memory: all that it takes is Σ_k ℓ_k(π_k) and Σ_k ℓ_k."""

    kernel: Kernel
    incurred: Number
    total_loss: Loss

    @classmethod
    def empty(cls, kernel: Kernel) -> "RegretLedger":
        return cls(kernel, 0, [np.zeros_like(layer[:, :, 0]) for layer in kernel])

    def after(self, policy: Policy, loss: Loss) -> "RegretLedger":
        """The ledger one episode later."""
        incurred = self.incurred + expected_loss(self.kernel, policy, loss)
        return RegretLedger(self.kernel, incurred, add_losses(self.total_loss, loss))

    def regret(self) -> Number:
        """R(K) of the policies that were played."""
        return self.incurred - self._least_loss()

    def regret_of(self, policy: Policy) -> Number:
        """R(K) of playing `policy` throughout, against the same losses."""
        return expected_loss(self.kernel, policy, self.total_loss) - self._least_loss()

    def _least_loss(self) -> Number:
        return expected_loss(self.kernel, best_policy(self.kernel, self.total_loss), self.total_loss)
