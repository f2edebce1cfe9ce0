import logging
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import typer

from lsuob.app import app
from lsuob.output import print_table, solver_notices


def test_version(call):
    assert call("--version").out == f"lsuob {version('lsuob')}\n"


def test_no_arguments_list_the_commands(call):
    assert "audit" in call().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nonsense"], "No such command"),
        (["run", "tiny"], "--episodes"),
        (["run", "tiny", "--episodes", "many"], "--episodes"),
        (["check", "absent.json"], "neither a file nor a built-in"),
        (["check", "."], "directory"),
        (["check", "undecodable-\udce9.json"], "undecodable-"),
        (["audit", "absent.jsonl"], "absent.jsonl: No such file"),
    ],
)
def test_a_call_that_is_not_understood_gives_status_2_and_one_object(call, arguments, cause):
    ending = call(*arguments, "--json")
    assert ending.status == 2
    assert ending.json["error"]["kind"] == "invalid_input"
    assert cause in ending.json["error"]["message"]
    assert cause in ending.err


def test_escape_codes_in_a_name_stay_text(call):
    assert "\\x1b[2J" in call("check", "\x1b[2J").err


def test_markup_in_a_table_stays_text(capsys):
    print_table(["name"], [["[bold]:smile:[/] \x1b[31m"]])
    assert "[bold]:smile:[/] \\x1b[31m" in capsys.readouterr().out


def test_the_solvers_notices_reach_standard_error(capsys):
    with solver_notices():
        logging.getLogger("reference.solvers").info("compiling")
    assert capsys.readouterr() == ("", "compiling\n")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy"}), (["check", "tiny"], {"numba", "scipy", "networkx", "matplotlib"})],
)
def test_quick_commands_load_no_heavy_library(arguments, unwanted):
    script = f"import sys; from lsuob.app import main; assert main({arguments}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not unwanted & set(loaded)


def test_the_manual_has_every_command_and_option():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        synopsis = manual.split(f"\n## {name}\n")[1].split("```")[1]
        options = {option for parameter in command.params for option in parameter.opts if option.startswith("-")}
        assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", synopsis)) == options - {"--json"}, name
