import pytest

import capsight
from tests.drawn_studies import draw, model, model_file, study_of  # noqa: F401
from tests.evaluation.made_studies import made_study
from tests.known_study import base, study  # noqa: F401

RANGES = "video,first_frame,last_frame,label"


@pytest.fixture
def scored(tmp_path):
    """scored(rows, header) scores the studies in tmp_path/studies."""

    def run(rows, header=RANGES):
        (tmp_path / "truth.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
        return capsight.score(str(tmp_path / "studies"), truth=tmp_path / "truth.csv")

    return run


@pytest.fixture
def made(tmp_path):
    """made(video, scores, findings) adds a study there."""

    def make(*arguments, **record):
        number = len(list(tmp_path.glob("studies/*")))
        return made_study(tmp_path / "studies" / str(number), *arguments, **record)

    return make
