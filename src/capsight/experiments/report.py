"""The page that holds the claims, the tables and the figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from capsight.evaluation import page
from capsight.evaluation.metrics import intervals
from capsight.evaluation.wording import NOT_MEASURABLE, cell, with_interval
from capsight.experiments import claims, figures, paper
from capsight.experiments.bench import Bench
from capsight.experiments.results import MANY_CLASSES, SOURCES, Result, Sheet
from capsight.experiments.splits import groups_of
from capsight.experiments.trials import METHOD, cross_validate

ACROSS_DATA_SETS = (
    "The paper's data is not public, so every comparison with its figures is across data sets. "
    "A difference in level says little; compare the order of the rows. A random split puts near "
    "copies of each test frame into training, so read the figures on unseen groups first."
)
DIGIT_SPACE = "\N{FIGURE SPACE}"  # as wide as a digit, and no line breaks at it
SHORT = {"accuracy": "acc.", "precision": "prec.", "recall": "rec.", "f1": "F1"}
SHORT |= {"sensitivity": "sens.", "specificity": "spec.", "found": "found"}
TWO_CLASS_REMARK = (
    "The first class named is the positive one. The bank keeps only the models of the diseases "
    "named, and “other” is every other frame, normal ones included."
)
REMARKS = {
    1: "The exponential and the Poisson PDF are both fitted by the mean, so their rows are equal.",
    2: "The paper shows the best of many settings for each classifier. Ours have one setting each.",
    3: "The paper's bank of 10 is the best of several draws. Ours is one draw.",
    4: "The numbered methods are built from the paper's few lines on each, not from their authors' "
    "code. All but the CNN use the hierarchical SVM.",
    5: TWO_CLASS_REMARK,
    6: TWO_CLASS_REMARK,
    7: "On unseen groups, no frame of a clip's groups is trained on. A diseased frame counts only "
    "under its own disease, and “found” is the share of clips with at least one such frame: a low "
    "bar for a long clip. The paper's figure is the mean of its clips of that type. Our means "
    "leave out the clips that are not measurable.",
}


def pieces(
    bench: Bench, sheets: Mapping[int, Sheet], results: Mapping[int, Sequence[Result]]
) -> Iterator[Markup]:
    yield page.paragraph(f"The experiments of “{paper.TITLE}”, run on your data.")
    yield from map(page.note, cautions(bench))
    yield page.heading("The method")
    yield page.table(*headline(bench))
    yield page.paragraph(_protocol(bench))
    yield _data_table(bench)
    if verdicts := list(claims.judged(results, groups_of(bench.samples))):
        yield page.heading("The paper's claims")
        yield page.paragraph(claims.RULE)
        yield page.table(["claim", *figures.SPLIT_NAMES.values()], verdicts)
    for number, sheet in sheets.items():
        yield page.heading(f"Table {number}. {sheet.title}")
        yield page.paragraph(REMARKS[number])
        yield from _table(sheet)
        if number == 3:
            yield figures.accuracy_by_bank_size(bench, results[3])
    shown = list(figures.examples(bench))
    yield page.heading("Figure 4. Regions by model")
    yield page.paragraph(
        "The frames are drawn by the seed. For each disease, the picture is of the bank's first "
        "model that marks any pixel, with its region in white. No model is fitted on the frame "
        "that it marks, but it may come from the same group."
    )
    yield from figures.regions_by_model(shown)
    yield page.heading("Figure 5. Histograms and their fitted PDFs")
    yield from figures.fitted_histograms(shown)
    yield page.heading("Figure 6. ROC curves")
    yield from figures.roc_curves(bench)


def cautions(bench: Bench) -> Iterator[str]:
    yield ACROSS_DATA_SETS
    tested = bench.labels[bench.unseen.folds >= 0]
    if not len(tested):
        yield (
            f"Unseen groups are {NOT_MEASURABLE}: no group can be held out. Add a `group` column "
            "that names each frame's patient or video, with at least two for each class."
        )
    elif untested := [name for name in bench.classes if name not in tested]:
        yield (
            f"On unseen groups, {' and '.join(untested)} is {NOT_MEASURABLE}: no group of it can "
            "be held out. Its frames are always trained on, and those figures are over the other "
            "classes. On the random split it is tested on its own training groups."
        )
    sources = {name: {s.source for s in bench.samples if s.label == name} for name in bench.classes}
    if len({frozenset(each) for each in sources.values()}) > 1:
        yield (
            "The classes do not all come from the same sources, so a classifier can tell them "
            "apart by the camera. That flatters the figures on both splits."
        )


def headline(bench: Bench) -> tuple[list[str], list[list[str]]]:
    """RGB, the normal PDF and the hierarchy, with 95% intervals over groups."""
    rows = [["the paper, on its data", *(f"{x / 100:.3f}" for x in paper.FIGURES[3]["the method"])]]
    outcomes = cross_validate(bench, METHOD, bench.random, bench.unseen)
    groups = groups_of(bench.samples)
    for name, outcome in zip(figures.SPLIT_NAMES.values(), outcomes, strict=True):
        cells = [NOT_MEASURABLE] * len(MANY_CLASSES)
        if found := outcome.figures():
            bounds = intervals(outcome.truth, outcome.labels, None, groups[outcome.frames])
            found["intervals"] = bounds
            cells = [with_interval(found, key) for key in MANY_CLASSES.values()]
        rows.append([name, *cells])
    return ["RGB, normal PDF", "accuracy", "precision", "recall", "F1"], rows


def _protocol(bench: Bench) -> str:
    settings = bench.settings
    svm = f"Every SVM has C = {settings.cost:g} and σ = {settings.width:g} × √features"
    return (
        f"The random split has {bench.random.folds.max() + 1} folds, and the split by group "
        f"{bench.unseen.folds.max() + 1}. Banks (of up to {bench.banks.largest} models), "
        "vocabularies and scaling are fitted inside each training fold. "
        f"{'Each SVM is tuned there too' if settings.tune else svm}, and the seed is "
        f"{settings.seed}. Precision and recall are means over the classes, and F1 is their "
        "harmonic mean, as in the paper. The 95% intervals come from resampling whole groups."
    )


def _data_table(bench: Bench) -> Markup:
    groups, rows = groups_of(bench.samples), []
    masks = Counter(sample.label for sample in bench.samples if sample.mask)
    outcomes = cross_validate(bench, METHOD, bench.random, bench.unseen)
    for name in bench.classes:
        own = bench.labels == name
        called = [outcome.labels[outcome.truth == name] for outcome in outcomes]
        recalls = [float(np.mean(each == name)) if len(each) else NOT_MEASURABLE for each in called]
        rows.append([name, int(own.sum()), masks[name], len(set(groups[own])), *recalls])
    return page.table(
        ["class", "frames", "masks", "groups", "recall, random", "recall, unseen"], rows
    )


def _table(sheet: Sheet) -> Iterator[Markup]:
    header = [name.replace("_", " ") for name in sheet.names]
    figure_names = ", ".join(SHORT[figure] for figure in sheet.figures)

    def side_by_side(record: Mapping[str, Any], source: str) -> str:
        """One cell for a source's figures, since twelve columns would not fit the page."""
        cells = [cell(record[f"{source}_{figure}"]) for figure in sheet.figures]
        if set(cells) <= {NOT_MEASURABLE, cell(None)}:
            return cells[0]
        padded = (text.center(len("0.000"), DIGIT_SPACE) for text in cells)
        return DIGIT_SPACE.join(padded).replace(cell(None), cell(None) + "\N{WORD JOINER}")

    yield page.table(
        [*header, *(f"{source}: {figure_names}" for source in SOURCES)],
        (
            [*(record[name] for name in sheet.names), *(side_by_side(record, s) for s in SOURCES)]
            for record in sheet.records
        ),
    )
    for column, name, words in (("settings", -1, "settings"), ("note", 0, f"why {NOT_MEASURABLE}")):
        texts = {(r[sheet.names[name]], r[column]): 0 for r in sheet.records if r.get(column)}
        if texts:
            yield page.table([header[name], words], texts)
