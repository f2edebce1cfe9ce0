"""Draws the plots that checks and experiments describe."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from proofs_numeric.outcome import Plot

# Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
FORMATS = {"line": "-", "dashed": "--", "points": "o"}


def draw(plot: Plot) -> Figure:
    figure = Figure(figsize=(5.6, 3.9), layout="constrained")
    axes = figure.subplots()
    for index, series in enumerate(plot.series):
        colour = COLOURS[index % len(COLOURS)]
        axes.plot(series.x, series.y, FORMATS[series.style], color=colour, label=series.label, markersize=4)
        if series.band is not None:
            axes.fill_between(series.x, *series.band, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    axes.set_title(plot.title, loc="left", fontsize="medium", fontweight="bold", wrap=True)
    if plot.log_x:
        axes.set_xscale("log")
    if plot.log_y:
        axes.set_yscale("log", nonpositive="mask")
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":  # the usual labels are TeX, which is switched off where a title may hold a $
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(LogFormatter())
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return figure
