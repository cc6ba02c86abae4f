"""Plots rate against n from tandem-bench's JSON files, with a panel for each routine. Needs Matplotlib."""

import argparse
import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import Result, Sweep, read

COLUMNS = 3
CURVES = {
    "Tandem, device arrays": ("tandem", "device", "o-", "#0072b2"),
    "Tandem, from malloc and back": ("tandem", "host", "o--", "#0072b2"),
    "cuSOLVER, device arrays": ("cusolver", "device", "s-", "#d55e00"),
    "cuSOLVER with cudaMemcpy": ("cusolver", "host", "s--", "#d55e00"),
    "Host LAPACK": ("lapack", "host", "^:", "#555555"),
}


def draw(axes: Axes, results: list[Result]) -> None:
    for label, (library, memory, style, colour) in CURVES.items():
        rates = {
            result.n: result.flops / result.seconds[library] / 1e9
            for result in results
            if result.memory == memory and library in result.seconds
        }
        if rates:
            axes.loglog(
                *zip(*sorted(rates.items()), strict=True), style, color=colour, label=label, markersize=4
            )
    sizes = sorted({result.n for result in results})
    axes.set_xticks(sizes, map(str, sizes), fontsize="small")
    axes.set_xticks([], minor=True)
    axes.set(xlabel="n", ylabel="GFLOP/s")
    axes.grid(alpha=0.3)


def figure_of(sweep: Sweep) -> Figure:
    panels: dict[str, list[Result]] = {}
    for result in sweep.results:
        if result.m == result.n and result.seconds:
            panels.setdefault(f"{result.routine} {result.options}".strip(), []).append(result)
    if not panels:
        raise SystemExit("the files have no time for a square matrix")

    rows = math.ceil(len(panels) / COLUMNS)
    figure = Figure(figsize=(4 * COLUMNS, 3.2 * rows + 0.8), layout="constrained")
    legend = {}
    for place, (title, results) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, min(COLUMNS, len(panels)), place, title=title)
        draw(axes, results)
        legend |= {line.get_label(): line for line in axes.get_lines()}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=len(CURVES), frameon=False)
    versions = ", ".join(
        f"{name} {' '.join(version.split()[:2])}" for name, version in sweep.versions.items()
    )
    figure.suptitle(f"{sweep.card}; {sweep.host_threads} host threads\n{versions}", fontsize="medium")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True, help="an .svg, .png or .pdf file")
    options = parser.parse_args()
    figure = figure_of(read(options.files))
    try:
        with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tandem"}):
            figure.savefig(
                options.output, metadata={"Date": None} if options.output.suffix == ".svg" else None
            )
    except (OSError, ValueError) as error:
        raise SystemExit(f"{options.output}: {error}") from None


if __name__ == "__main__":
    main()
