"""Line 1: the inputs of Algorithm 1, and the values that Theorem 1 gives them."""

from dataclasses import dataclass
from math import inf, log, sqrt

from reference.errors import InvalidInput
from reference.layered_mdp import Shape

# The paper fixes neither. Lemma 2 asks for λ ≥ δ.
DEFAULT_RIDGE = 1.0
DEFAULT_DELTA = 0.1
# Below these, float64 loses λ in λI + φφᵀ, and H/δ overflows.
LEAST_RIDGE = 1e-12
LEAST_DELTA = 1e-290


def learning_rate(shape: Shape, episodes: int, delta: float) -> float:
    """Theorem 1: η = γ = √(H ln(HSA/δ) / (KSA))."""
    require_positive("the number of episodes K", episodes)
    require_delta(delta)
    horizon, pairs = shape.horizon, shape.states * shape.actions
    return sqrt(horizon * log(horizon * pairs / delta) / (episodes * pairs))


@dataclass(frozen=True)
class Parameters:
    """Line 1: η, γ, λ and δ, and the B of Definition 1, which the radius needs."""

    eta: float
    gamma: float
    norm_bound: float
    ridge: float = DEFAULT_RIDGE
    delta: float = DEFAULT_DELTA

    def __post_init__(self) -> None:
        require_positive("eta", self.eta)
        require_positive("B", self.norm_bound)
        require_ridge(self.ridge)
        require_delta(self.delta)
        if not 0 <= self.gamma < inf:
            raise InvalidInput(f"gamma must be finite and not negative, not {self.gamma}")


def theorem1_parameters(
    shape: Shape, episodes: int, norm_bound: float, ridge: float = DEFAULT_RIDGE, delta: float = DEFAULT_DELTA
) -> Parameters:
    """Theorem 1: the parameters for a run of K episodes."""
    rate = learning_rate(shape, episodes, delta)
    return Parameters(eta=rate, gamma=rate, norm_bound=norm_bound, ridge=ridge, delta=delta)


def require_positive(name: str, value: float) -> None:
    if not 0 < value < inf:
        raise InvalidInput(f"{name} must be positive and finite, not {value}")


def require_delta(delta: float) -> None:
    if not 0 < delta < 1:
        raise InvalidInput(f"delta must lie strictly between 0 and 1, not {delta}")
    if delta < LEAST_DELTA:
        raise InvalidInput(f"delta must be at least {LEAST_DELTA}, or H/δ overflows, but is {delta}")


def require_ridge(ridge: float) -> None:
    require_positive("ridge", ridge)
    if ridge < LEAST_RIDGE:
        raise InvalidInput(f"ridge must be at least {LEAST_RIDGE}, or float64 loses it in M, but is {ridge}")
