"""The page and the JSON."""

import json
import re
import runpy
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from checks.protocol.json_text import json_line
from proofs_numeric.claim import Origin
from proofs_numeric.outcome import Plot, Series, Verdict
from proofs_numeric.registry import registered
from proofs_numeric.report.graph import layout
from proofs_numeric.report.mathml import statement_html
from proofs_numeric.report.page import page
from proofs_numeric.report.records import source_of, verification_record
from proofs_numeric.runner import verify
from reference.algorithm import PAPER
from tests.proofs_numeric.toy_claims import says, toy

EXAMPLES = Path(__file__).parents[2] / "examples"
CLAIMS = registered()


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.found if attribute in attributes]


def test_the_page_is_self_contained_and_its_links_lead_somewhere():
    plot = Plot("A line", "x", "y", [Series("it", [1, 2], [3, 4])])
    claims = [toy(check=says(Verdict.HOLDS, tightness=0.5, plots=[plot])), toy(id="toy.next", rests_on=["toy.claim"])]
    tags = Tags(page(verify(claims, jobs=1)))
    assert {link.removeprefix("#") for link in tags.values("href")} <= set(tags.values("id"))
    assert any(link.startswith("#tests/proofs_numeric/toy_claims.py:") for link in tags.values("href"))
    assert [source[:19] for source in tags.values("src")] == ["data:image/svg+xml;"]


def test_the_users_text_stays_text():
    text = '"><blink onclick=x>'
    statement = rf"{text} $\text{{{text}}}$ $\text{{&lt;blink&gt;}}$ $\href{{elsewhere}}{{x}}$ $\frac{{{text}$"
    check = says(Verdict.REFUTED, witness=text, figures={text: text})
    claim = toy(id=text, title=text, paper=text, statement=statement, check=check)
    tags = Tags(page(verify([claim], jobs=1), instance_name=text))
    assert "blink" not in [tag for tag, _ in tags.found]
    assert not tags.values("onclick")
    assert "elsewhere" not in tags.values("href")


def test_what_rests_on_a_repair_is_not_supported_as_printed():
    claims = [
        toy(id="toy.plain"),
        toy(id="toy.repair", origin=Origin.REPAIR),
        toy(id="toy.step", origin=Origin.RECONSTRUCTED, rests_on=["toy.repair"]),
        toy(id="toy.result", rests_on=["toy.plain", "toy.step"]),
        toy(id="toy.loose", check=says(Verdict.VACUOUS)),
        toy(id="toy.wrong", check=says(Verdict.REFUTED), expected=Verdict.REFUTED),
        toy(id="toy.broken", check=says(Verdict.REFUTED)),
    ]
    found = [claim["standing"] for claim in verification_record(verify(claims, jobs=1))["claims"]]
    assert found == ["as printed", *["after a repair"] * 3, "unsettled", "erratum", "failed"]


def test_no_command_is_offered_for_what_it_cannot_reproduce():
    own_parts = verify("definition1.valid", parts=replace(PAPER), jobs=1)
    for verification in (own_parts, verify([toy()], jobs=1)):
        assert json.loads(json_line(verification_record(verification)))["claims"][0]["reproduce"] is None


def test_every_statement_is_set_as_mathematics_and_every_check_has_a_source():
    leftovers = {claim.id: re.findall(r"\$|\\\w*|<code>", statement_html(claim.statement)) for claim in CLAIMS}
    assert {name: found for name, found in leftovers.items() if found} == {}
    assert all(source_of(claim.check).file.startswith("proofs_numeric/") for claim in CLAIMS)


def test_in_the_graph_a_claim_stands_right_of_its_premises_and_on_no_other():
    corners = layout(CLAIMS).corners
    assert len(set(corners.values())) == len(CLAIMS)
    assert all(corners[premise][0] < corners[claim.id][0] for claim in CLAIMS for premise in claim.rests_on)


@pytest.mark.parametrize(
    ("script", "line"),
    [("own_claim.py", "mine.bounded_loss holds"), ("own_radius.py", "lemma1.exact_failure refuted:")],
    ids=["own-claim", "own-radius"],
)
def test_the_examples_run(script, line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    assert line in " ".join(capsys.readouterr().out.split())
