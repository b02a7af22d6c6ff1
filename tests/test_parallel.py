import threading
from itertools import chain, count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from capsight.parallel import batches, in_order, parts_in_order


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


@given(st.lists(st.lists(st.integers(), max_size=8)), st.integers(1, 6), st.integers(1, 4))
def test_parts_give_the_results_of_their_chain(parts, workers, ahead):
    assert list(parts_in_order(str, parts, workers, ahead)) == list(map(str, chain(*parts)))


def test_a_later_part_is_drawn_while_an_earlier_one_is_busy():
    second_drawn = threading.Event()
    parts = [(second_drawn.wait(10) for _ in "a"), (second_drawn.set() for _ in "b")]
    assert list(parts_in_order(lambda job: job, parts, 2, 4)) == [True, None]


def test_a_failed_part_fails_only_after_all_that_comes_before_it():
    found = []
    with pytest.raises(ZeroDivisionError):
        found.extend(parts_in_order(int, [[1, 2], (4 / n for n in (1, 0)), [5]], 3, 4))
    assert found == [1, 2, 4]
