import json
from dataclasses import dataclass

import pytest

from lsuob.app import main


@dataclass
class Ending:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)  # raises unless standard output is exactly one value


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    """Call the program in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call_with(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ending(status, *capsys.readouterr())

    return call_with
