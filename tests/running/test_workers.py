from itertools import count, islice
from threading import Barrier, Event

import pytest

from relweave.running.workers import ordered_map


@pytest.mark.parametrize("live", [False, True])
def test_results_keep_their_order_when_a_later_one_ends_first(live):
    second_done = Event()

    def work(number):
        if number == 0:
            assert second_done.wait(30)
        second_done.set()
        return number

    assert list(ordered_map(work, range(50), 2, live=live)) == list(range(50))


def test_all_workers_run_at_once():
    meeting = Barrier(3, timeout=30)
    assert sorted(ordered_map(lambda _: meeting.wait(), range(3), 3)) == [0, 1, 2]


@pytest.mark.parametrize("live", [False, True])
def test_an_endless_source_is_read_only_a_little_ahead(live):
    source = count()
    assert list(islice(ordered_map(str, source, 2, live=live), 3)) == ["0", "1", "2"]
    assert next(source) < 20


@pytest.mark.parametrize("live", [False, True])
def test_a_failing_source_first_gives_what_it_had(live):
    def source():
        yield from range(3)
        raise KeyError

    results = []
    with pytest.raises(KeyError):
        results.extend(ordered_map(str, source(), 2, live=live))
    assert results == ["0", "1", "2"]
