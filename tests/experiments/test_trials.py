from dataclasses import dataclass, replace

import numpy as np
import pytest

from capsight.errors import InputError
from capsight.experiments import trials
from capsight.experiments.bench import MOST_FRAMES, Bench
from capsight.experiments.regions import Regions
from capsight.experiments.splits import groups_of
from capsight.experiments.trials import METHOD, Trial, cross_validate


@dataclass(frozen=True)
class GroupOnly:
    """Features that tell a frame's group, and nothing else."""

    def prepare(self, bench):
        groups = groups_of(bench.samples)
        return lambda training: np.eye(groups.max() + 1)[groups]


def test_knowing_the_group_wins_the_random_split_and_loses_on_unseen_groups(bench):
    random, unseen = cross_validate(bench, Trial(GroupOnly()), bench.random, bench.unseen)
    assert random.figures()["accuracy"] > 0.9
    assert unseen.figures()["accuracy"] < 0.4


def test_a_class_with_one_group_is_trained_on_but_not_measured(bench):
    (four,) = cross_validate(bench, METHOD, bench.unseen)
    assert set(four.truth) == {"bleeding", "ulcer", "normal"}
    trial = Trial(Regions(diseases=("tumor",)), sides=(("tumor",), ("normal",)))
    random, unseen = cross_validate(bench, trial, bench.random, bench.unseen)
    assert set(bench.labels[random.frames]) == {"tumor", "normal"}
    assert (unseen.figures(), unseen.reason) == (None, "no group of tumor can be held out")


def test_frames_without_groups_are_never_called_unseen(samples, quick, tmp_path):
    bench = Bench([replace(sample, group=None) for sample in samples], tmp_path, quick)
    assert "can be held out" in cross_validate(bench, METHOD, bench.unseen)[0].reason


def test_only_the_same_data_and_settings_reuse_a_result(samples, quick, tmp_path, monkeypatch):
    fits, predict = [], trials._predict
    monkeypatch.setattr(trials, "_predict", lambda *call: fits.append(1) or predict(*call))

    def computes(samples=samples, **changes):
        bench, before = Bench(samples, tmp_path, replace(quick, **changes), workers=1), len(fits)
        cross_validate(bench, Trial(GroupOnly()), bench.random)
        return len(fits) > before

    assert computes()
    assert not computes()
    assert not computes(cnn=True)
    assert all(computes(**{name: 3}) for name in ("cost", "width", "seed", "random_folds"))
    assert computes([replace(samples[0], path=samples[1].path), *samples[1:]])
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert computes()


def test_tuning_keeps_groups_apart_only_on_the_split_by_group(bench, quick, tmp_path, monkeypatch):
    from capsight.mlda.hierarchy import HierarchicalSVC

    given, fit = [], HierarchicalSVC.fit

    def recording(self, X, y, groups=None):
        given.append((self.C, groups is not None))
        return fit(self, X, y, groups)

    monkeypatch.setattr(HierarchicalSVC, "fit", recording)
    tuned = Bench(bench.samples, tmp_path, replace(quick, tune=True), workers=1)
    trial = Trial(GroupOnly(), sides=(("ulcer",), ("normal",)))
    cross_validate(tuned, trial, tuned.random, tuned.unseen)
    assert given == [(None, False)] * 2 + [(None, True)] * 3


def test_unusable_data_is_refused_with_a_way_out(samples, quick, tmp_path):
    for unusable, message in (
        ([replace(sample, mask=None) for sample in samples], "add a `mask` column"),
        ([sample for sample in samples if sample.label != "normal"], "0 normal"),
        (samples[:1] * (2 * MOST_FRAMES + 1), "--every 3"),
    ):
        with pytest.raises(InputError, match=message):
            Bench(unusable, tmp_path, quick)
