"""Precision against recall."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from relweave.held_out.scores import Curves
from relweave.running.output import replacing


def write_plot(path: Path, results: Mapping[str, Curves]) -> None:
    figure = Figure(figsize=(10, 5.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for place, (panel, title) in enumerate(zip(panels, ("Related pairs", "All pairs"), strict=True)):
        for name, curves in results.items():
            panel.plot(curves[place].recall, curves[place].precision, label=name, linewidth=1.3)
        panel.set(title=title, xlabel="recall", xlim=(0, 1), ylim=(0, 1.02))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("precision")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)
