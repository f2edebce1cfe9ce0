"""The report: one page that needs no network and runs no script, and the same results as JSON."""

from base64 import b64encode
from math import log10
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from checks.protocol.json_text import json_line
from checks.protocol.output_files import atomic_output
from proofs_numeric.experiments.regret_plots import rendered
from proofs_numeric.outcome import Plot, Verdict
from proofs_numeric.registry import FAMILIES
from proofs_numeric.report.graph import layout
from proofs_numeric.report.mathml import statement_html
from proofs_numeric.report.records import figure_text, source_of, verification_record
from proofs_numeric.results import Verification

PAGE, DATA = "index.html", "report.json"
DECADES_OF_SLACK = 3


def write_report(verification: Verification, folder: Path | str, instance_name: str | None = None) -> Path:
    """Write the page and the JSON into a folder, which is made if need be. Returns the page's path."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_output(folder / DATA) as file:
        file.write(json_line(verification_record(verification, instance_name)))
    with atomic_output(folder / PAGE) as file:
        file.write(page(verification, instance_name).encode(errors="replace"))
    return folder / PAGE


def page(verification: Verification, instance_name: str | None = None) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(statement=statement_html, figure=figure_text, picture=_picture, bar=_bar)
    record = verification_record(verification, instance_name)
    claims = [result.claim for result in verification.results]
    sources = filter(None, (source_of(claim.check) for claim in claims))
    return templates.get_template("page.html").render(
        record,
        families={claim.family: FAMILIES.get(claim.family, claim.family) for claim in claims},
        verdicts=list(Verdict),
        graph=layout(claims),
        plots=[(result.claim.id, plot) for result in verification.results for plot in result.outcome.plots],
        sources={source.file: source.path.read_text("utf-8", "replace").split("\n") for source in sources},
        decades=DECADES_OF_SLACK,
    )


def _picture(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + b64encode(rendered(plot, "svg")).decode()


def _bar(tightness: float) -> float:
    """A bar's length in percent, on a logarithmic scale that ends at equality."""
    clipped = min(1.0, max(10.0**-DECADES_OF_SLACK, tightness))
    return round(100 * (1 + log10(clipped) / DECADES_OF_SLACK), 1)
