"""The paper's Figures 4 to 6, and accuracy against the size of the bank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from scipy import stats

from capsight.evaluation import page
from capsight.evaluation.plots import literal, new_figure, roc_plot
from capsight.experiments.bench import Bench
from capsight.experiments.regions import Regions
from capsight.experiments.results import SPLITS, Result
from capsight.experiments.trials import METHOD, cross_validate
from capsight.frames.field_of_view import field_of_view
from capsight.frames.images import read_image
from capsight.frames.view import Image, Mask

SPLIT_NAMES = {"random": "random split", "unseen": "unseen groups"}
# Each is fitted by maximum likelihood, with the same support as in the features.
CURVES = {
    "normal": lambda x: stats.norm(x.mean(), max(x.std(), 0.5)),
    "Rayleigh": lambda x: stats.rayleigh(scale=max(np.sqrt(np.mean(x**2) / 2), 0.5)),
    "exponential": lambda x: stats.expon(scale=max(x.mean(), 0.5)),
}


@dataclass(frozen=True, eq=False)
class Example:
    label: str
    image: Image
    regions: dict[str, Mask]  # by the disease of the model
    filled: dict[str, str]  # how many of that disease's models mark anything


def examples(bench: Bench) -> Iterator[Example]:
    """A frame of each class, drawn by the seed, under models of other frames than itself."""
    rng = np.random.default_rng(bench.settings.seed)
    for label in (*bench.diseases, *(set(bench.classes) - set(bench.diseases))):
        index = rng.choice(np.flatnonzero(bench.labels == label))
        image = read_image(bench.samples[index].path)
        inside = field_of_view(image).mask()
        marked: dict[str, list[Mask]] = {}
        models = bench.banks.drawn(np.arange(len(bench.labels)) != index)
        for bank in filter(None, map(bench.banks.model, models)):
            marked.setdefault(bank.diseases[0], []).append(bank.region(image, 0) & inside)
        regions = {name: max(marked[name], key=np.ndarray.any) for name in sorted(marked)}
        filled = {name: f"{sum(map(np.any, own))} of {len(own)}" for name, own in marked.items()}
        yield Example(label, image * inside[..., None], regions, filled)


def regions_by_model(shown: Sequence[Example]) -> Iterator[Markup]:
    for example in shown:
        pictures = [(example.image, f"{example.label} frame")]
        for disease, region in example.regions.items():
            caption = f"{disease} model\n{example.filled[disease]} mark anything"
            pictures.append((np.dstack([region] * 3).astype(np.uint8) * np.uint8(255), caption))
        yield page.gallery(pictures)


def fitted_histograms(shown: Sequence[Example]) -> Iterator[Markup]:
    for example in shown:
        regions = example.regions
        likely = sorted(regions, key=lambda name: name != example.label)
        disease = next((name for name in likely if regions[name].any()), None)
        if disease is None:
            yield page.paragraph(f"Every region of the {example.label} frame is empty.")
            continue
        red, levels = example.image[regions[disease], 0].astype(float), np.arange(256)
        figure, axes = new_figure(size=(5.0, 2.8))
        axes.hist(red, np.arange(0, 257, 4), density=True, color="0.8")
        for name, fitted in CURVES.items():
            axes.plot(levels, fitted(red).pdf(levels), label=name)
        axes.set(xlabel="red level", ylabel="density", title=literal(example.label))
        axes.legend(fontsize="small")
        axes.spines[["top", "right"]].set_visible(False)
        yield page.plot(figure, f"The {example.label} frame, in the {disease} model's region.")


def roc_curves(bench: Bench) -> Iterator[Markup]:
    outcomes = cross_validate(bench, METHOD, bench.random, bench.unseen)
    for split, outcome in zip(SPLITS, outcomes, strict=True):
        if outcome.scores is None:
            yield page.paragraph(f"No curves on {SPLIT_NAMES[split]}: {outcome.reason}.")
            continue
        columns = zip(bench.classes, outcome.scores.T, strict=True)
        curves = {name: (outcome.truth == name, scores) for name, scores in columns}
        yield page.plot(roc_plot(curves), f"Each class against the rest: {SPLIT_NAMES[split]}.")


def accuracy_by_bank_size(bench: Bench, results: Sequence[Result]) -> Markup:
    sized = [
        (features.models or bench.banks.largest, result.outcomes)
        for result in results
        if isinstance(features := result.row.trial.features, Regions)
        and (features.models or result.row.trial == METHOD)
    ]
    sizes = [size for size, _ in sized]
    figure, axes = new_figure(size=(5.0, 3.2))
    for split, name in SPLIT_NAMES.items():
        figures = [outcomes[split].figures() for _, outcomes in sized]
        axes.plot(
            sizes, [each["accuracy"] if each else np.nan for each in figures], "o-", label=name
        )
    axes.set(xscale="log", xlabel="models in the bank", ylabel="accuracy")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    axes.legend(fontsize="small")
    axes.spines[["top", "right"]].set_visible(False)
    return page.plot(figure, "Accuracy against the size of the bank, for one draw of models.")
