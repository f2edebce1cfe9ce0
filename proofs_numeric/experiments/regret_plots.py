"""Regret curves as a picture and as CSV."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from proofs_numeric.experiments.regret_curves import CONFIDENCE, Curve
from proofs_numeric.outcome import Plot, Series
from reference.errors import InvalidInput

# For each format, the metadata that would otherwise hold the date and make equal plots differ.
PLOT_FORMATS: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def plot_format(path: Path) -> str:
    """The format that the file's name asks for."""
    if (suffix := path.suffix.lower().removeprefix(".")) not in PLOT_FORMATS:
        raise InvalidInput(f"cannot plot to {path}: the name must end in one of .{', .'.join(PLOT_FORMATS)}")
    return suffix


def plot_bytes(curves: Sequence[Curve], title: str, file_format: str) -> bytes:
    """Each curve's mean, with its confidence band if it has several runs."""
    runs = len(curves[0].regrets)
    y_label = "regret R(k)" + (f"\nmean of {runs} runs, {CONFIDENCE:.0%} band" if runs > 1 else "")
    series = [Series(curve.name, curve.episodes, curve.mean(), band=curve.band()) for curve in curves]
    return rendered(Plot(title, "episode k", y_label, series), file_format)


def rendered(plot: Plot, file_format: str) -> bytes:
    from matplotlib import rc_context

    from proofs_numeric.plots import draw

    plot = replace(plot, title=plot.title.replace("$", r"\$"))  # between two bare ones, matplotlib reads mathematics
    picture = io.BytesIO()
    # The salt fixes an SVG's ids, and publishers refuse the Type 3 fonts that are matplotlib's default.
    with rc_context({"svg.hashsalt": "lsuob", "pdf.fonttype": 42}):
        draw(plot).savefig(picture, format=file_format, dpi=160, metadata=PLOT_FORMATS[file_format])
    return picture.getvalue()


def csv_bytes(curves: Sequence[Curve]) -> bytes:
    """One row for each learner and checkpoint: the mean, the ends of its interval, and every run's regret."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["learner", "episode", "mean", "low", "high", *(f"run_{n}" for n in range(len(curves[0].regrets)))])
    for curve in curves:
        low, high = curve.band() or ([None] * len(curve.episodes),) * 2
        for row in zip(curve.episodes, curve.mean(), low, high, *curve.regrets.tolist(), strict=True):
            writer.writerow([curve.name, *row])
    return text.getvalue().encode()
