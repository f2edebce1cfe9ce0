"""The ways in which a call to the reference can fail."""


class LsuobError(Exception):
    """A failure whose message is written for the user."""


class InvalidInput(LsuobError, ValueError):
    """An input breaks a rule. The message names the entry and the rule."""


class EmptyConfidenceSet(LsuobError):
    """No distribution is left for a row of the kernel or, if `state` is None, for a layer as a whole."""

    def __init__(self, layer: int, state: int | None = None, action: int | None = None) -> None:
        super().__init__(layer, state, action)
        self.layer, self.state, self.action = layer, state, action

    def __str__(self) -> str:
        row = "" if self.state is None else f", state {self.state}, action {self.action}"
        return f"the confidence set holds no distribution at layer {self.layer}{row}"


class SolverFailure(LsuobError):
    """A solver cannot vouch for its answer, so it gives none."""
