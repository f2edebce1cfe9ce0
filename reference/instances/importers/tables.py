"""Import a finite-horizon MDP from arrays: a tabular kernel, or a mixture of base kernels."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from reference.arrays import Array
from reference.errors import InvalidInput
from reference.instances.families import one_hot, rescaled
from reference.instances.importers.axes import arranged, distributions
from reference.instances.importers.unrolling import Setting, unroll
from reference.instances.instance import Instance


def from_tabular(kernel: ArrayLike, axes: str, **setting: Unpack[Setting]) -> Instance:
    """A tabular MDP, with one-hot features. `axes` orders s, a, s' and perhaps h, as in "a s s'"."""
    flat = arranged("kernel", kernel, axes, "h s a s'", optional="h")
    unrolled = unroll("kernel", flat[..., None], np.ones((1, 1)), setting, one_hot=True)
    return Instance(one_hot([layer[..., 0] for layer in unrolled.bases]), unrolled.losses, unrolled.state_names)


def from_mixture(bases: ArrayLike, axes: str, weights: ArrayLike, **setting: Unpack[Setting]) -> Instance:
    """P = Σ_i weights_i · bases_i, where the learner is told the base kernels and not the weights.

    `axes` orders i, s, a, s' and perhaps h, as in "i s a s'". `weights` is a distribution [i], or one per step [h, i].
    """
    flat = arranged("bases", bases, axes, "h s a s' i", optional="h")
    weight_axes = "h i" if np.asarray(weights, dtype=object).ndim == 2 else "i"
    mixing = distributions("weights", arranged("weights", weights, weight_axes, "h i", optional="h"), "h i", over="i")
    if mixing.shape[1] != flat.shape[-1]:
        raise InvalidInput(f"there are {mixing.shape[1]} weights for {flat.shape[-1]} base kernels")
    unrolled = unroll("bases", flat, mixing, setting, one_hot=False)
    return Instance(rescaled(unrolled.bases, unrolled.weights), unrolled.losses, unrolled.state_names)


def losses_from_rewards(rewards: ArrayLike, bounds: tuple[float, float] | None = None) -> Array:
    """ℓ = (highest − r) / (highest − lowest), which keeps the order of policies.

    `bounds` is (lowest, highest), by default of the finite rewards: −∞ or NaN may mark an unavailable action.
    """
    values = np.asarray(rewards, dtype=float)
    finite = values[np.isfinite(values)]
    if finite.size == 0:
        raise InvalidInput("rewards must hold a finite number")
    lowest, highest = (finite.min(), finite.max()) if bounds is None else bounds
    if not -np.inf < lowest <= finite.min() <= finite.max() <= highest < np.inf:
        raise InvalidInput(f"bounds must be finite and enclose the rewards, {finite.min()} to {finite.max()}: {bounds}")
    return np.asarray((highest - values) / (highest - lowest or 1))
