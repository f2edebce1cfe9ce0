"""How an error is written in JSON, by the protocol and by `--json` alike."""

from reference.errors import EmptyConfidenceSet, InvalidInput

_KINDS = {InvalidInput: "invalid_input", EmptyConfidenceSet: "empty_confidence_set"}


def error_record(error: BaseException) -> dict[str, str]:
    kind = next((name for cause, name in _KINDS.items() if isinstance(error, cause)), "failed")
    return {"kind": kind, "message": str(error)}
