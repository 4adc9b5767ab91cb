"""Precision against recall, and against confidence."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from relweave.document import Document
from relweave.errors import UsageError, needs_extra
from relweave.evaluation.mistakes import precision_recall
from relweave.evaluation.reliability import calibration_error, reliability
from relweave.running.output import replacing

with needs_extra("plot"):
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")
_MARKED = (0.9, 0.7, 0.5, 0.3, 0.1)


def check_plot_file(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{path}: a plot's suffix is one of {', '.join(_SUFFIXES)}")


def write_plot(path: Path, pairs_by_mode: Mapping[str, Sequence[tuple[Document, Document]]]) -> None:
    """Each curve is marked with what some thresholds would give."""
    check_plot_file(path)
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    panel, trust = figure.subplots(1, 2)
    trust.plot([0, 1], [0, 1], ":", color="grey")
    for mode, pairs in pairs_by_mode.items():
        name, points, tenths = mode.replace("_", " "), precision_recall(pairs), reliability(pairs)
        label = f"{name}: calibration error {calibration_error(tenths):.3f}"
        trust.plot([one.confidence for one in tenths], [one.precision for one in tenths], "o-", label=label)
        [line] = panel.plot([one.recall for one in points], [one.precision for one in points], label=name)
        marks = {above[-1]: low for low in _MARKED[::-1] if (above := [p for p in points if p.confidence >= low])}
        for (_, recall, precision), low in marks.items():
            panel.plot(recall, precision, "o", color=line.get_color(), markersize=4)
            panel.annotate(f"≥ {low}", (recall, precision), (4, 4), textcoords="offset points", color=line.get_color())
    for axes, across, corner in ((panel, "recall", "lower left"), (trust, "confidence", "upper left")):
        axes.set(xlabel=across, ylabel="precision", xlim=(0, 1), ylim=(0, 1.05))
        axes.grid(alpha=0.3)
        axes.legend(frameon=False, loc=corner)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)
