"""The rows of Tables 1 to 6. An experiment is one line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

from capsight.detector import NORMAL
from capsight.experiments import baselines, regions
from capsight.experiments.bench import Bench
from capsight.experiments.classifiers import CLASSIFIERS, HIERARCHY
from capsight.experiments.cnn import FrozenCnn
from capsight.experiments.regions import SAME_FIT, Regions, WholeFrame
from capsight.experiments.trials import METHOD, Trial
from capsight.mlda.pdfs import PDFS

PAPER_DISEASES = ("bleeding", "ulcer", "tumor")
SPACES = ("RGB", "HSV", "YIQ", "YCbCr", "LAB", "CMYK")
BANK_SIZES = (3, 10, 30, 60)
FOUR_CLASS = (
    *("KNN", "PNN", "LDA", "naive Bayes", "ANN, 90 units", "bagged trees", "boosted trees"),
    *("RUSBoost, trees", "ECOC", HIERARCHY),
)
TWO_CLASS = ("KNN", "RUSBoost, discriminants", "ANN, 40 units")


@dataclass(frozen=True)
class Row:
    names: tuple[str, ...]
    trial: Trial
    about: str = ""

    @property
    def name(self) -> str:
        return " ".join(self.names)


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: Callable[[Bench], Iterator[Row]]
    two_class: bool = False


def _spaces_and_pdfs(bench: Bench) -> Iterator[Row]:
    for space in SPACES:
        for pdf in PDFS:
            yield Row((space, pdf), Trial(Regions(space.lower(), SAME_FIT.get(pdf, pdf))))


def _classifiers(bench: Bench) -> Iterator[Row]:
    for name in FOUR_CLASS:
        yield Row((name,), Trial(Regions(), name), CLASSIFIERS[name].about)


def _variants(bench: Bench) -> Iterator[Row]:
    yield Row(("whole frame",), Trial(WholeFrame()), "the normal PDF over the field of view")
    yield Row(("counts",), Trial(Regions(fit="counts")), "each region's share of the view")
    about = f"mean, median and mode, the last two from bins of {regions.BIN} levels"
    yield Row(("statistics",), Trial(Regions(fit="statistics")), about)
    about = f"each {regions.BLOCK} × {regions.BLOCK} block's mean takes the place of its pixels"
    yield Row(("block means",), Trial(Regions(fit="block means")), about)
    yield Row(("3 masks per disease",), Trial(Regions(per_disease=3)), "one draw")
    yield Row(("PCA",), Trial(Regions(), "PCA, then the hierarchy"), "half of the components")
    for size in BANK_SIZES:
        if size < bench.banks.largest:
            yield Row((f"bank of {size}",), Trial(Regions(models=size)))
    yield Row(("the method",), METHOD, f"a bank of up to {bench.banks.largest}")


def _baselines(bench: Bench) -> Iterator[Row]:
    about = "8 neighbors at radius 1, in gray"
    yield Row(("uniform LBP",), Trial(baselines.Descriptor("LBP histograms")), about)
    about = f"our reading; {baselines.WORDS_PER_CLASS} YCbCr words for each class"
    yield Row(("bag of words [7]",), Trial(baselines.BagOfWords()), about)
    about = "our reading; statistics of two clusters of RGB block means, and their differences"
    yield Row(("cluster statistics [8]",), Trial(baselines.Descriptor("cluster statistics")), about)
    about = f"our reading; {baselines.INDEX_BITS} bits of each RGB block mean"
    yield Row(("block histograms [9]",), Trial(baselines.Descriptor("block histograms")), about)
    about = f"our reading; HSV block statistics, coded with {baselines.CODEBOOK} words"
    yield Row(("SALLC [24]",), Trial(baselines.Sallc()), about)
    if bench.settings.cnn:
        about = "a stand-in; frozen ImageNet MobileNetV3-large under a trained logistic head"
        yield Row(("CNN",), Trial(FrozenCnn(), "logistic head"), about)
    yield Row(("the method in RGB",), METHOD)
    yield Row(("the method in YIQ",), Trial(Regions("yiq")))


def _problems(bench: Bench, classifier: str) -> Iterator[tuple[str, Trial]]:
    """The paper's ten, and the like for further diseases. The bank is of the diseases named."""
    diseases = list(dict.fromkeys([*PAPER_DISEASES, *bench.diseases]))
    for disease in diseases:
        sides = (disease,), (NORMAL,)
        yield f"{disease} versus normal", Trial(Regions(diseases=(disease,)), classifier, sides)
    for a, b in combinations(PAPER_DISEASES, 2):
        yield f"{a} versus {b}", Trial(Regions(diseases=(a, b)), classifier, ((a,), (b,)))
    yield "disease versus normal", Trial(Regions(), classifier, (tuple(bench.diseases), (NORMAL,)))
    for disease in diseases:
        others = tuple(name for name in bench.classes if name != disease)
        features = Regions(diseases=(disease,))
        yield f"{disease} versus other", Trial(features, classifier, ((disease,), others))


def _two_class_svm(bench: Bench) -> Iterator[Row]:
    for name, trial in _problems(bench, HIERARCHY):
        yield Row((name,), trial)


def _two_class_others(bench: Bench) -> Iterator[Row]:
    for classifier in TWO_CLASS:
        for name, trial in _problems(bench, classifier):
            yield Row((name, classifier), trial, CLASSIFIERS[classifier].about)


TABLES = {
    1: Table("Color spaces and PDFs", ("color_space", "pdf"), _spaces_and_pdfs),
    2: Table("Classifiers", ("classifier",), _classifiers),
    3: Table("Variants of the method", ("variant",), _variants),
    4: Table("Other methods", ("method",), _baselines),
    5: Table("Two classes, by SVM", ("problem",), _two_class_svm, two_class=True),
    6: Table(
        "Two classes, by other classifiers",
        ("problem", "classifier"),
        _two_class_others,
        two_class=True,
    ),
}
