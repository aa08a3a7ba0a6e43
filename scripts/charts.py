#!/usr/bin/env python3
"""Draws speed-error.svg and speed-size.svg from the JSON of `./dev bench --json FILE`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

Json = dict[str, Any]

OPS = ("exp", "log", "sin", "cos")

# Colour and marker. A library keeps its colour, and its faster form is drawn hollow.
STYLES = {
    "lanewise": ("#d62728", "o"),
    "lanewise fast": ("#d62728", "o"),
    "SLEEF u10": ("#0072b2", "s"),
    "SLEEF u35": ("#0072b2", "s"),
    "libmvec": ("#009e73", "D"),
    "xsimd": ("#b8860b", "^"),
    "Highway": ("#8e5cb8", "v"),
    "Highway Fast": ("#8e5cb8", "v"),
    "Eigen": ("#3aa6c9", "P"),
    "MKL VML_HA": ("#7a4b22", "h"),
    "libm loop": ("#666666", "X"),
    "memcpy": ("#222222", ""),
}
FASTER_FORMS = ("lanewise fast", "SLEEF u35", "Highway Fast")

# Errors beyond the axis share one column at its right.
ULP_LIMIT = 4.2
GROSS_COLUMN = 4.85

SETTINGS = {
    "svg.fonttype": "none",  # text stays text, which keeps the files small
    "svg.hashsalt": "lanewise",  # the same results give the same file
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}


def style(name: str) -> Json:
    colour, marker = STYLES.get(name, ("#999999", "."))
    return {
        "label": name,
        "color": colour,
        "marker": marker,
        "markerfacecolor": "white" if name in FASTER_FORMS else colour,
        "markeredgewidth": 1.3,
        "zorder": 4 if name.startswith("lanewise") else 3,
    }


def speed(contender: Json) -> float:
    return float(contender["elements_per_second"]) / 1e9


def finish(figure: Figure, title: str, results: Json) -> None:
    """Adds the title, the machine, and one legend for all the panels."""
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    names = [name for name in STYLES if name in lines]
    figure.legend([lines[name] for name in names], names, loc="center right")
    figure.text(0.012, 0.955, title, fontsize=11, weight="bold", va="center")
    machine = f"One core of {results['cpu']}, {results['backend']}, {results['compiler']}"
    figure.text(0.012, 0.905, machine, color="#555555", va="center")
    figure.supylabel("billion elements per second", fontsize=9, x=0.012)
    figure.tight_layout(rect=(0, 0, 0.84, 0.9))


def speed_against_error(results: Json, benchmarks: list[Json]) -> Figure:
    figure = Figure(figsize=(8.6, 5.2))
    for axes, benchmark in zip(figure.subplots(2, 2).flat, benchmarks):
        axes.axvspan(0, 1, color="#eaf5ea", linewidth=0)
        axes.axvspan(ULP_LIMIT, 2 * GROSS_COLUMN - ULP_LIMIT, color="#f2f2f2", linewidth=0)
        for contender in benchmark["contenders"]:
            ulp = contender["error"]["ulp"]
            place = GROSS_COLUMN if ulp is None or ulp > ULP_LIMIT else ulp
            size = 9 if contender["role"] == "ours" else 6.5
            axes.plot(place, speed(contender), linestyle="", markersize=size,
                      **style(contender["name"]))
        axes.set_title(benchmark["name"].removeprefix("maths/"), loc="left", weight="bold", pad=3)
        axes.set_xlim(0, 2 * GROSS_COLUMN - ULP_LIMIT)
        axes.set_xticks([0, 1, 2, 3, 4, GROSS_COLUMN], ["0", "1", "2", "3", "4", "more"])
        axes.set_ylim(0, 1.12 * max(map(speed, benchmark["contenders"])))
        axes.locator_params(axis="y", nbins=5)
        axes.grid(axis="y")
    for axes in figure.axes[2:]:
        axes.set_xlabel("worst error in ULP over the whole float32 range")
    finish(figure, f"Speed against error: {benchmarks[0]['description']}", results)
    return figure


def size_label(elements: int) -> str:
    def scaled(number: int) -> str:
        power = min((number.bit_length() - 1) // 10, 2)
        return f"{number >> (10 * power)} {('', 'Ki', 'Mi')[power]}"

    return f"{scaled(elements).rstrip()}\n{scaled(4 * elements)}B"


def speed_against_size(results: Json, benchmarks: list[Json]) -> Figure:
    figure = Figure(figsize=(8.6, 4.4))
    axes = figure.subplots()
    sizes = [benchmark["elements"] for benchmark in benchmarks]
    curves: dict[str, list[float]] = {}
    for benchmark in benchmarks:
        for contender in benchmark["contenders"]:
            curves.setdefault(contender["name"], []).append(speed(contender))
    for name, speeds in curves.items():
        dashes = ":" if name == "memcpy" else "--" if name in FASTER_FORMS else "-"
        ours = name.startswith("lanewise")
        axes.plot(sizes, speeds, linestyle=dashes, linewidth=2.2 if ours else 1.1,
                  markersize=6 if ours else 4, **style(name))
    axes.set_xscale("log", base=2)
    axes.set_xticks(sizes, [size_label(size) for size in sizes])
    axes.minorticks_off()
    # In cache, memcpy runs off the top. It is there for the sizes at which memory sets the speed.
    axes.set_ylim(0, 1.12 * max(max(s) for name, s in curves.items() if name != "memcpy"))
    axes.set_xlabel("elements, and bytes of input")
    axes.grid(axis="y")
    finish(figure, "Speed against size: float32 exp", results)
    return figure


def draw(results: Json) -> dict[str, Figure]:
    by_name = {benchmark["name"]: benchmark for benchmark in results["benchmarks"]}
    maths = [by_name[f"maths/{op}"] for op in OPS if f"maths/{op}" in by_name]
    sweep = [benchmark for name, benchmark in by_name.items() if name.startswith("size/")]
    if len(maths) < len(OPS) or len(sweep) < 2:
        raise ValueError("the charts need the benchmarks maths/ and size/")
    for benchmark in maths + sweep:
        if any(contender["wrong_output"] for contender in benchmark["contenders"]):
            raise ValueError(f"{benchmark['name']} had a wrong output")
    return {
        "speed-error": speed_against_error(results, maths),
        "speed-size": speed_against_size(results, sweep),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file")
    parser.add_argument("folder", type=Path, help="where the charts go")
    parser.add_argument("--format", choices=("svg", "png"), default="svg")
    arguments = parser.parse_args()
    matplotlib.rcParams.update(SETTINGS)
    try:
        figures = draw(json.loads(arguments.results.read_text()))
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for name, figure in figures.items():
            path = arguments.folder / f"{name}.{arguments.format}"
            figure.savefig(path, metadata={"Date": None})
            print(path)
    except (KeyError, TypeError) as error:
        sys.exit(f"charts: {arguments.results} is not lanewise-bench's JSON ({error!r})")
    except (OSError, ValueError) as error:
        sys.exit(f"charts: {arguments.results}: {error}")


if __name__ == "__main__":
    main()
