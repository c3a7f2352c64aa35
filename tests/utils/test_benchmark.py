import itertools
import timeit

from minigrad.utils.benchmark import Timer


def test_a_timer_warms_up_and_reports_the_time_of_one_run(monkeypatch):
    monkeypatch.setattr(timeit, "default_timer", itertools.count(step=0.5).__next__)
    seen = []
    found = Timer("seen.append(x)", "x = torch.ones(1)", globals={"seen": seen}).timeit(10)
    assert len(seen) == 12 and seen[0].item() == 1
    assert (found.times, found.mean, found.median) == ([0.05], 0.05, 0.05)
    assert str(found) == "seen.append(x)\n  50.00 ms\n  10 runs"
