"""A comparison as text, as a plot and as files."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from capsight.evaluation import plots, wording
from capsight.evaluation.comparison.plot import comparison_plot
from capsight.evaluation.tally import Metrics, Tally
from capsight.files import replacing, write_csv, write_json
from capsight.templating import render

FILES = "comparison.csv", "differences.csv", "comparison.svg", "report.html", "comparison.json"


def lead(metrics: Metrics) -> str:
    n, groups = metrics["n"], metrics["groups"]
    grouped = f", of {groups:,} group{'s' * (groups > 1)}" * (groups < n)
    return f"{len(metrics['models'])} models on the same {n:,} frames{grouped}."


def tables(metrics: Metrics) -> Iterator[tuple[list[str], wording.Rows]]:
    """The models side by side, and then how the later ones differ from each."""
    titles, models = metrics["titles"], metrics["models"]
    names = [row["model"] for row in models]
    yield (
        ["figure (95% interval)", *names],
        [[title, *(_cell(row, key, key) for row in models)] for key, title in titles.items()],
    )
    cells = {
        (row["model"], row["against"], row["metric"]): _cell(row, "difference", row["metric"])
        for row in metrics["differences"]
    }
    for after, against in enumerate(names[:-1], 1):
        yield (
            ["difference (95% interval)", *(f"{name} − {against}" for name in names[after:])],
            [[t, *(cells[n, against, key] for n in names[after:])] for key, t in titles.items()],
        )


def as_text(metrics: Metrics) -> str:
    return "\n\n".join([lead(metrics), *(wording.aligned(*table) for table in tables(metrics))])


def write(out: Path, metrics: Metrics, tallies: Mapping[str, Tally]) -> None:
    picture = plots.svg(comparison_plot(metrics, tallies))
    page = render(
        "evaluation/templates/comparison.html",
        wording=wording,
        title="Comparison of models",
        lead=lead(metrics),
        notes=metrics["notes"],
        tables=list(tables(metrics)),
        picture=picture,
    )
    for name, rows in zip(FILES, (metrics["models"], metrics["differences"]), strict=False):
        write_csv(out / name, list(rows[0]), (list(row.values()) for row in rows))
    for name, content in zip(FILES[2:], (picture, page), strict=False):
        with replacing(out / name) as scratch:
            scratch.write_bytes(content)
    write_json(out / FILES[-1], metrics)


def _cell(row: Mapping[str, Any], column: str, metric: str) -> str:
    low, high = row[f"{column}_low"], row[f"{column}_high"]
    return wording.estimate(
        row[column], None if low is None else (low, high), metric.split(".")[-1]
    )
