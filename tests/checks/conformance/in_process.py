"""An implementation that is a set of formulas, tested without a child process."""

from checks.conformance.session import Declaration
from checks.protocol.fields import SETS
from checks.protocol.formulas import REFERENCE
from checks.protocol.json_text import json_line, parse_json
from checks.protocol.ops import OPS
from checks.protocol.server import reply_to


class InProcess:
    """`edit(op, input, output)` may return another output, or change it in place."""

    stray_line = None

    def __init__(self, formulas=REFERENCE, edit=lambda op, given, output: None):
        self.formulas, self.edit, self.stderr = formulas, edit, []

    def hello(self):
        return Declaration("in process", list(OPS), SETS)

    def ask(self, op, given):
        try:
            output = parse_json(json_line(OPS[op].answer(given, self.formulas)))
        except Exception:
            return parse_json(reply_to(json_line({"op": op, "input": given}), self.formulas))
        return {"output": self.edit(op, given, output) or output}

    def close(self):
        pass
