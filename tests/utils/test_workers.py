"""A loader's workers: each has its own dataset, its errors arrive, and none is left running."""

import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import minigrad as torch
from minigrad.utils.data import DataLoader, IterableDataset, TensorDataset, get_worker_info

ROOT = Path(__file__).parents[2]
posix = pytest.mark.skipif(os.name != "posix", reason="needs process groups")


@pytest.fixture(autouse=True)
def none_is_left():
    before = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= before


@pytest.fixture(params=["processes", "in the page"])
def anywhere(request, monkeypatch):
    if request.param == "in the page":
        monkeypatch.setattr(sys, "platform", "emscripten")


class Calling:
    """A dataset whose sample is what `function(dataset, index)` returns."""

    def __init__(self, function, count=4):
        self.function, self.count, self.rows = function, count, torch.full((count,), 8.0)

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        return self.function(self, index)


def halve(dataset, index):
    return dataset.rows[index].div_(2)


def test_a_workers_edits_last_as_long_as_the_worker(anywhere):
    dataset = Calling(halve, 2)
    for persistent, second in (False, 4), (True, 2):
        loader = DataLoader(dataset, 2, num_workers=2, persistent_workers=persistent)
        assert [batch.tolist() for _ in range(2) for batch in loader] == [[4, 4], [second] * 2]
    assert dataset.rows.tolist() == [8, 8]


class Shards(IterableDataset):
    def __init__(self):
        self.config = {"items": list(range(9))}

    def __iter__(self):
        return iter(self.config["items"])


def take_share(number):
    config = get_worker_info().dataset.config
    config["items"] = config["items"][number * 2 : 9 if number == 2 else number * 2 + 2]
    torch.set_grad_enabled(False)


def test_streams_take_turns_until_the_longest_ends(anywhere):
    loader = DataLoader(Shards(), None, num_workers=3, worker_init_fn=take_share)
    assert list(loader) == [0, 2, 4, 1, 3, 5, 6, 7, 8]
    assert torch.is_grad_enabled() and get_worker_info() is None


def draw(dataset, index):
    return torch.rand(()).item(), random.random(), np.random.rand()


def test_a_copy_in_the_page_draws_what_a_process_draws(monkeypatch):
    def history():
        torch.manual_seed(0), random.seed(0), np.random.seed(0)
        return repr([*DataLoader(Calling(draw), shuffle=True, num_workers=2), draw(None, 0)])

    expected = history()
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert history() == expected


def test_persistent_workers_start_afresh_after_a_break(anywhere):
    loader = DataLoader(range(6), None, num_workers=2, persistent_workers=True)
    assert next(iter(loader)) == 0 and list(loader) == list(range(6))
    assert list(pickle.loads(pickle.dumps(loader))) == list(range(6))


class Odd(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def fail(dataset, index):
    if index == 2:
        raise Odd("this", "that")
    return [0, None, None, 3][index] + 1


def test_an_error_arrives_in_its_place_with_the_readers_line():
    batches = iter(DataLoader(Calling(fail), None, num_workers=2))
    assert next(batches) == 1
    with pytest.raises(
        TypeError, match=r"(?s)worker process 1.*\[0, None, None, 3\]\[index\] \+ 1"
    ):
        next(batches)
    with pytest.raises(RuntimeError, match="(?s)Caught Odd.*this and that"):
        next(batches)
    assert list(batches) == [4]


def test_no_worker_outlives_a_break_or_an_error_that_is_kept():
    before = set(multiprocessing.active_children())
    for _ in DataLoader(range(100), num_workers=2):
        assert len(set(multiprocessing.active_children()) - before) == 2
        break
    with pytest.raises(TypeError) as kept:
        for _ in DataLoader(Calling(fail), num_workers=2):
            pass
    assert kept.tb and set(multiprocessing.active_children()) <= before


def die(dataset, index):
    os._exit(3)


def doze(dataset, index):
    time.sleep(0.3)


def make_function(dataset, index):
    return lambda: index


def track(dataset, index):
    return torch.ones(1, requires_grad=True) * 2


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (die, {}, "exited unexpectedly, with code 3"),
        (doze, {"timeout": 0.05}, "timed out"),
        (make_function, {}, "local object"),
        (track, {}, "detach"),
        (halve, {"worker_init_fn": len}, "has no len"),
    ],
)
def test_a_worker_that_cannot_answer_does_not_hang_the_script(function, options, words):
    with pytest.raises(Exception, match=words):
        list(DataLoader(Calling(function), None, num_workers=1, **options))


def test_large_requests_and_answers_do_not_block_each_other():
    rows = TensorDataset(torch.arange(400_000))
    batches = [batch for (batch,) in DataLoader(rows, 100_000, num_workers=1)]
    assert torch.equal(torch.cat(batches), rows.tensors[0])


def test_a_row_travels_without_the_rest_of_its_storage():
    (row,), _ = DataLoader(TensorDataset(torch.ones(2, 3)), None, num_workers=1)
    assert row.untyped_storage().nbytes() == 12


SCRIPT = """
import multiprocessing, sys, time
import torch

def total(n):
    return torch.__name__, torch.ones(n).sum().item()

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    with multiprocessing.Pool(1) as pool:
        print(*pool.map(total, [2]), end=" ")
    print(*torch.utils.data.DataLoader([3], None, collate_fn=total, num_workers=1), flush=True)
    for batch in torch.utils.data.DataLoader(range(int(sys.argv[2])), num_workers=2):
        if batch == 1:  # both workers have answered, so neither is still starting
            print("training", flush=True)
            time.sleep(60)
"""


def started(tmp_path, *args, **options):
    (tmp_path / "train.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "minigrad", str(tmp_path / "train.py"), *args]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes, **options)


@pytest.mark.parametrize("method", sorted({*multiprocessing.get_all_start_methods()} - {"fork"}))
def test_a_child_process_inherits_import_torch(method, tmp_path):
    output, errors = started(tmp_path, method, "0").communicate(timeout=60)
    assert output == "('minigrad', 2.0) ('minigrad', 3.0)\n", errors


@posix
@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_no_worker_outlives_its_script(ending, tmp_path):
    def listen():  # a job in the background ignores Ctrl-C
        signal.signal(signal.SIGINT, signal.default_int_handler)

    script = started(tmp_path, "fork", "99", start_new_session=True, preexec_fn=listen)
    assert [script.stdout.readline() for _ in range(2)][1] == "training\n"
    os.killpg(script.pid, signal.SIGINT) if ending == "Ctrl-C" else script.kill()
    _, errors = script.communicate(timeout=30)  # the pipes close only once the workers are gone
    assert errors.count("KeyboardInterrupt") == (ending == "Ctrl-C")
