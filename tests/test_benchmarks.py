"""Most benchmarks take too long to run here, but must not fall behind the code unnoticed."""

from importlib import import_module

import pytest

from benchmarks import page
from benchmarks.__main__ import ON_REQUEST, SPEED


@pytest.mark.parametrize("name", SPEED + ON_REQUEST)
def test_a_benchmark_loads(name):
    assert callable(import_module(f"benchmarks.{name}").run)


def test_the_pages_long_study_is_whole_and_repeats_its_findings(data, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "SCANNED", 100)
    study = page.long_study(tmp_path, 200)
    assert study.complete
    assert {found.key_frame // 100 for found in study.findings()} == {0, 1}
