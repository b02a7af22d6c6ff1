import numpy as np
import pytest

from capsight.errors import InputError
from capsight.study.journal import open_journal
from capsight.study.landmarks import set_landmark, stored_landmarks, transits

LANDMARKS = {"gastric": 100, "duodenal": 3_700, "cecal": 33_022}


def test_transit_times_are_in_capsule_time():
    found = transits(LANDMARKS, np.arange(50_000) / 2)
    assert list(map(str, found)) == ["0:30:00 (3,600 frames)", "4:04:21 (29,322 frames)"]


def test_no_time_is_made_up():
    gastric, bowel = transits({"gastric": 1, "duodenal": 5}, np.full(9, np.nan))
    assert (str(gastric), str(bowel)) == ("4 frames (capsule time unknown)", "needs both landmarks")


def test_landmarks_keep_the_order_of_the_gut(tmp_path):
    with open_journal(tmp_path, write=True) as journal:
        set_landmark(journal, "cecal", 50)
        for frame in (50, 51):
            with pytest.raises(InputError, match="must run"):
                set_landmark(journal, "gastric", frame)
        set_landmark(journal, "cecal", None)
        set_landmark(journal, "gastric", 51)
        assert stored_landmarks(journal) == {"gastric": 51}
