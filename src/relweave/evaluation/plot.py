"""Precision against recall."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from relweave.errors import UsageError, needs_extra
from relweave.evaluation.mistakes import Point
from relweave.running.output import replacing

with needs_extra("plot"):
    from matplotlib.figure import Figure

_SUFFIXES = (".png", ".svg", ".pdf")
_MARKED = (0.9, 0.7, 0.5, 0.3, 0.1)


def check_plot_file(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{path}: a plot's suffix is one of {', '.join(_SUFFIXES)}")


def write_plot(path: Path, curves: Mapping[str, Sequence[Point]]) -> None:
    """Each curve is marked with what some thresholds would give."""
    check_plot_file(path)
    figure = Figure(figsize=(6.4, 5.2), layout="constrained")
    panel = figure.subplots()
    for name, points in curves.items():
        [line] = panel.plot([one.recall for one in points], [one.precision for one in points], label=name)
        marks = {above[-1]: low for low in _MARKED[::-1] if (above := [p for p in points if p.confidence >= low])}
        for (_, recall, precision), low in marks.items():
            panel.plot(recall, precision, "o", color=line.get_color(), markersize=4)
            panel.annotate(f"≥ {low}", (recall, precision), (4, 4), textcoords="offset points", color=line.get_color())
    panel.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.05))
    panel.grid(alpha=0.3)
    panel.legend(frameon=False, loc="lower left")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)
