"""DataLoader against PyTorch: the order of samples, the random stream, and collation."""

import inspect
import random
from collections import OrderedDict, UserDict, namedtuple

import numpy as np
import pytest
import torch

import minigrad

Point = namedtuple("Point", "x label")

pytestmark = pytest.mark.filterwarnings("ignore:.*(pin_memory|worker processes|fork)")


@pytest.mark.parametrize("own_generator", [False, True])
@pytest.mark.parametrize("batch_size", [1, 3, 5, 20])
@pytest.mark.parametrize(
    "options",
    [{}, {"shuffle": True}, {"shuffle": True, "drop_last": True}, {"sampler": [4, 4, 0, 9]}],
    ids=str,
)
def test_order_and_random_stream(options, batch_size, own_generator):
    def history(library):
        library.manual_seed(3)
        generator = library.Generator().manual_seed(8) if own_generator else None
        loader = library.utils.data.DataLoader(
            range(10), batch_size, generator=generator, **options
        )

        def draw():
            return library.rand(1, generator=generator).item()

        unfinished = iter(loader)
        events = [len(loader), draw(), repr(next(unfinished, None))]
        for _ in range(2):
            events += [(batch.tolist(), draw()) for batch in loader]
        return [*events, draw(), library.rand(1).item()]

    assert history(minigrad) == history(torch)


@pytest.mark.parametrize(
    "sample",
    [
        lambda library, i: (library.full((2,), i), i, i / 2, i > 0, f"name {i}", b"raw"),
        lambda library, i: {"a": np.arange(2.0) * i, "b": [np.float32(i), np.int32(i)]},
        lambda library, i: Point(library.tensor(1.0 * i), str(i)),
        lambda library, i: OrderedDict(b=i, a=str(i)),
        lambda library, i: (np.str_("cat"), np.bool_(i)),
        lambda library, i: str(i),
        lambda library, i: UserDict(a=np.ones(2) * i),
    ],
)
@pytest.mark.parametrize("batch_size", [2, None])
def test_collation(sample, batch_size):
    ours, theirs = (
        repr(
            list(library.utils.data.DataLoader([sample(library, i) for i in range(3)], batch_size))
        )
        for library in (minigrad, torch)
    )
    assert ours == theirs


def run(code, library, **names):
    names |= {"torch": library, "np": np, **vars(library.utils.data)}
    return eval(code, names)


@pytest.mark.parametrize("own_generator", [False, True])
@pytest.mark.parametrize(
    "code",
    [
        "DataLoader(rows, 4, sampler=RandomSampler(rows, True, 70, g))",
        "DataLoader(rows, 4, sampler=RandomSampler(rows, False, 23, g), drop_last=True)",
        "DataLoader(rows, 2, sampler=SubsetRandomSampler(np.arange(2, 9), g))",
        "DataLoader(rows, None, sampler=SubsetRandomSampler(torch.arange(3), g))",
        "DataLoader(rows, 3, sampler=WeightedRandomSampler(range(10), 7, generator=g))",
        "DataLoader(rows, 3, sampler=WeightedRandomSampler([1] * 10, 7, False, g))",
        "DataLoader(rows, batch_sampler=BatchSampler(RandomSampler(rows, generator=g), 3, False))",
        "DataLoader(rows, None, sampler=BatchSampler(SequentialSampler(rows), 4, True))",
        "DataLoader(random_split(rows, [0.33, 0.33, 0.34], g)[0], 3, True, generator=g)",
        "DataLoader(random_split(rows + rows, [5, 15], g)[1], 4, True, pin_memory=True)",
        "DataLoader(rows, 1, True, num_workers=2, generator=g)",
        "DataLoader(rows, 2, True, num_workers=1, prefetch_factor=3, generator=g)",
        "DataLoader(rows, 3, True, num_workers=2, persistent_workers=True, generator=g)",
    ],
)
def test_samplers_and_workers_keep_the_random_stream(code, own_generator):
    def history(library):
        library.manual_seed(5)
        g = library.Generator().manual_seed(8) if own_generator else None
        rows = library.utils.data.TensorDataset(library.rand(10, 2), library.arange(10))
        loader = run(code, library, rows=rows, g=g)
        events = [len(loader), loader.batch_size, type(loader.sampler).__name__]
        for _ in range(2):
            batches = iter(loader)
            events += [len(batches), library.rand(1, generator=g)]
            events += [(batch, library.rand(1, generator=g)) for batch in batches]
        return repr([*events, library.rand(1)])

    assert history(minigrad) == history(torch)


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize(
    ("iterable", "batch_size", "drop_last"),
    [(False, 2, False), (True, 2, False), (True, 2, True), (True, None, False)],
)
def test_workers_draw_the_same_numbers(iterable, batch_size, drop_last, persistent):
    def history(library):
        data = library.utils.data

        class Noisy(data.Dataset):
            def __len__(self):
                return 7

            def __getitem__(self, i):
                worker = data.get_worker_info()
                draws = library.rand(1).item(), random.random(), np.random.rand()
                return i, worker.id, worker.seed, *draws

        class Stream(data.IterableDataset):
            def __iter__(self):
                return (Noisy()[i] for i in range(self.count))

        def start(number):
            data.get_worker_info().dataset.count = 3 + 3 * number
            library.rand(number)

        library.manual_seed(1)
        loader = data.DataLoader(
            Stream() if iterable else Noisy(),
            batch_size,
            num_workers=2,
            drop_last=drop_last,
            worker_init_fn=start,
            persistent_workers=persistent,
        )
        return repr([[*loader, library.rand(1)] for _ in range(2)])

    assert history(minigrad) == history(torch)


def test_a_dataset_that_is_its_own_iterator_is_started_once():
    def history(library):
        class Countdown(library.utils.data.IterableDataset):
            def __iter__(self):
                self.values = library.rand(5).tolist()
                return self

            def __next__(self):
                if not self.values:
                    raise StopIteration
                return self.values.pop()

            def __len__(self):
                return 5

        library.manual_seed(0)
        loader = library.utils.data.DataLoader(Countdown(), 2)
        return repr([len(loader), *loader, *loader])

    assert history(minigrad) == history(torch)


@pytest.mark.parametrize(
    "code",
    [
        "DataLoader([1], num_workers=-1)",
        "DataLoader([1], prefetch_factor=2)",
        "DataLoader([1], persistent_workers=True)",
        "DataLoader([1], None, drop_last=True)",
        "DataLoader([1], 2, batch_sampler=[[0]])",
        "DataLoader([1], shuffle=True, batch_sampler=[[0]])",
        "DataLoader([1], 2.0)",
        "DataLoader(stream, shuffle=True)",
        "DataLoader(stream, sampler=[0])",
        "len(DataLoader(stream))",
        "setattr(DataLoader([1]), 'batch_size', 2)",
        "IterableDataset()",
        "ConcatDataset([])",
        "ConcatDataset([stream])",
        "ConcatDataset([[1]])[1]",
        "ConcatDataset([[1]])[-2]",
        "random_split([1, 2], [1, 2])",
        "random_split([1, 2], [1.5, -0.5])",
        "RandomSampler([])",
        "RandomSampler([1], 1)",
        "RandomSampler([1], num_samples=0)",
        "WeightedRandomSampler([[1]], 1)",
        "BatchSampler([1], 0, False)",
        "iter(Sampler())",
        "default_collate([object()])",
        "default_collate([np.array(['a'])])",
    ],
)
def test_the_same_errors(code):
    def failure(library):
        stream = type("Stream", (library.utils.data.IterableDataset,), {"__iter__": iter})()
        with pytest.raises(Exception) as caught:
            run(code, library, stream=stream)
        return caught.type

    assert issubclass(failure(minigrad), failure(torch))


@pytest.mark.parametrize("name", minigrad.utils.data.__all__)
def test_signatures(name):
    def signature(library):
        parameters = inspect.signature(getattr(library.utils.data, name)).parameters.values()
        return [(p.name, p.kind, type(p.default).__name__) for p in parameters]

    assert signature(minigrad) == signature(torch)
