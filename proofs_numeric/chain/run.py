"""One run of the learner as its analysis sees it, with θ* and every loss in view."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from checks.entries import flattened
from proofs_numeric.chain.bounds import Bounds, Terms
from reference.algorithm import PAPER, Parts
from reference.arrays import Array
from reference.instances.adversaries import AdversaryFactory, own
from reference.instances.instance import Instance
from reference.mirror_descent import divergence
from reference.occupancy import occupancy_measure
from reference.parameters import Parameters
from reference.regret import best_policy_in_hindsight
from reference.violations import ROUNDING


@dataclass(frozen=True, eq=False)
class Setting:
    """All that decides a run, except chance."""

    instance: Instance
    parameters: Parameters
    episodes: int
    adversary: AdversaryFactory = own
    parts: Parts = PAPER

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.instance.mdp.shape, self.instance.mdp.dimension, self.parameters, self.parts.radius)


@dataclass(frozen=True, eq=False)
class Run:
    """The episodes up to the first that lost θ* from an ellipsoid, so every row lies on the event E1.

    The first axis is the episode. The second runs over the X pairs (s,a), layer after layer, or over the H layers.
    """

    setting: Setting
    policy: Array  # π_k
    q: Array  # q_k = q^{P,π_k}
    upper: Array  # u_k, the largest q^{P',π_k} over P' ∈ 𝒫_k
    lower: Array  # and the smallest
    row_error: Array  # the largest ½‖P'(·|s,a) − P(·|s,a)‖₁ among the P' that attain those two
    iterate: Array  # q̂_k
    unprojected: Array  # q̂_k exp(−ηℓ̂_k)
    next_iterate: Array  # q̂_{k+1}
    loss: Array  # ℓ_k
    estimate: Array  # ℓ̂_k
    estimate_if_visited: Array  # what ℓ̂_k(s,a) is in an episode that visits (s,a)
    row_uncertainty: Array  # Σ_{s'} ‖φ(s'|s,a)‖ in the norm of M_{k−1,h}⁻¹
    visited: Array  # by layer: the index of (s_{k,h}, a_{k,h}) among the pairs
    imaginary_uncertainty: Array  # by layer: w_k, that norm at the imaginary next state
    information_gain: Array  # by layer: G_k = ln(det M_{k,h} / λ^d)
    next_radius: Array  # by layer: β_{k+1,h}

    @property
    def bounds(self) -> Bounds:
        return self.setting.bounds

    @property
    def episodes(self) -> Array:
        """k = 1, 2, ..., for each row."""
        return np.arange(1, len(self.q) + 1)

    @property
    def covered(self) -> bool:
        """Whether E1 held to the end."""
        return len(self.q) == self.setting.episodes

    @property
    def binding(self) -> bool:
        """Whether a set was ever narrower than the set of all kernels, which lets q(s) range from 0 to 1."""
        contested = self.per_pair(np.array(self.bounds.shape.layers[:-1]) > 1)
        return bool((self.upper - self.lower < self.policy - ROUNDING)[:, contested].any())

    @cached_property
    def difference(self) -> Array:
        """D_k."""
        return worst_difference(self.q, self.lower, self.upper)

    @cached_property
    def width(self) -> Array:
        """e_k(s,a) = min(1, β_{k,h} Σ_{s'} ‖φ(s'|s,a)‖), and 1 in episode 1, whose set holds every kernel."""
        width = np.ones_like(self.q)
        width[1:] = np.minimum(1, self.per_pair(self.next_radius[:-1]) * self.row_uncertainty[1:])
        return width

    @property
    def weighted_width(self) -> Array:
        """N_m e_k(s,a), whose sum along the trajectory is Y_k."""
        return np.asarray(self.per_pair(np.array(self.bounds.states_downstream)) * self.width)

    @property
    def expected_width(self) -> Array:
        """E[Y_k | past]."""
        return np.asarray((self.q * self.weighted_width).sum(axis=1))

    @property
    def second_moment(self) -> Array:
        """⟨q̂_k, ℓ̂_k²⟩."""
        return np.asarray((self.iterate * self.estimate**2).sum(axis=1))

    @property
    def narrow(self) -> bool:
        """Whether e_k ever fell below 1 in a layer that matters. Until then it says nothing."""
        return bool(((self.weighted_width > 0) & (self.width < 1)).any())

    @cached_property
    def best(self) -> Array:
        """q*, for the losses of the whole run."""
        kernel = self.setting.instance.mdp.kernel
        policy = best_policy_in_hindsight(kernel, [self.by_layer(self.loss.sum(axis=0))])
        return np.maximum(flattened(occupancy_measure(kernel, policy)), 0)  # ⟨φ, θ*⟩ may round to just below 0

    @cached_property
    def terms(self) -> Terms[Array]:
        """Each episode's share of the four terms."""
        return regret_terms(self.q, self.iterate, self.best, self.loss, self.estimate)

    @property
    def regret(self) -> Array:
        """Eq. (1): each episode's share of R(K)."""
        return np.asarray(((self.q - self.best) * self.loss).sum(axis=1))

    def divergence_from_best(self, tables: Array) -> Array:
        """D_F(q*, ·) for each row. A zero counts as the least positive float, so that ∞ shows as a large number."""
        return np.array([divergence([self.best], [row]) for row in np.maximum(tables, np.finfo(float).tiny)])

    def at_visited(self, tables: Array) -> Array:
        """From [k, pair] to [k, h]: the entries along each episode's trajectory."""
        return np.take_along_axis(tables, self.visited, axis=1)

    def per_pair(self, by_layer: Array) -> Array:
        """From [..., h] to [..., pair]."""
        return np.repeat(by_layer, self._layer_sizes, axis=-1)

    def by_layer(self, tables: Array) -> list[Array]:
        """From [..., pair] to [h][..., s, a]."""
        layers = np.split(tables, np.cumsum(self._layer_sizes)[:-1], axis=-1)
        return [x.reshape(*x.shape[:-1], *size) for x, size in zip(layers, self.bounds.shape.tables, strict=True)]

    @property
    def _layer_sizes(self) -> list[int]:
        return [states * actions for states, actions in self.bounds.shape.tables]


def worst_difference(q: Array, lower: Array, upper: Array) -> Array:
    """Lemma 2: Σ_{s,a} |q^s(s,a) − q(s,a)|, with the worst P^s for each state. The last axis runs over the pairs."""
    return np.asarray(np.maximum(upper - q, q - lower).sum(axis=-1))


def regret_terms(q: Array, iterate: Array, best: Array, loss: Array, estimate: Array) -> Terms[Array]:
    """Theorem 1's proof sketch: REG, ERROR, BIAS₁ and BIAS₂. The last axis runs over the pairs."""
    return Terms(
        reg=((iterate - best) * estimate).sum(axis=-1),
        error=((q - iterate) * loss).sum(axis=-1),
        bias1=(iterate * (loss - estimate)).sum(axis=-1),
        bias2=(best * (estimate - loss)).sum(axis=-1),
    )
