import threading
from itertools import chain, count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.parallel import batches, in_order


@given(st.lists(st.integers()), st.integers(1, 6))
def test_results_are_those_of_map(jobs, workers):
    assert list(in_order(str, jobs, workers)) == list(map(str, jobs))


def test_a_slow_job_keeps_its_place():
    second_done = threading.Event()

    def work(job):
        return second_done.wait(10) if job == 0 else second_done.set()

    assert list(in_order(work, [0, 1], 2)) == [True, None]


def test_an_endless_supply_is_drawn_only_a_little_ahead():
    supply = count()
    results = in_order(str, supply, 2)
    assert list(islice(results, 3)) == ["0", "1", "2"]
    results.close()
    assert next(supply) < 12


def test_a_failed_job_fails_the_whole():
    with pytest.raises(ZeroDivisionError):
        list(in_order(lambda job: 1 / job, [2, 1, 0, 3], 2))


@given(st.lists(st.floats(0, 2)), st.integers(1, 5))
def test_batches_lose_nothing_and_stop_when_full(jobs, most):
    made = list(batches(jobs, most, float))
    assert list(chain(*made)) == jobs
    assert all(0 < len(batch) <= most and sum(batch[:-1]) < 1 + 1e-9 for batch in made)
