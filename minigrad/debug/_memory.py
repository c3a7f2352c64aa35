"""Count the bytes that tensors take, storage by storage, and how many of them backward holds."""

import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from minigrad._tensor import Tensor
from minigrad.core import Grads, Node, Observer, Saved, watching
from minigrad.debug._memory_picture import Sample, memory_picture
from minigrad.debug._watching import add_audit
from minigrad.viz.picture import Picture


@contextmanager
def track_memory() -> Iterator["MemoryReport"]:
    """Measure the memory of the tensors that are made inside the block, on any device.

    A storage counts once, however many views show it. Tensors made before the block, such as a
    model's weights, do not count, and neither do an op's own scratch arrays. Time in the picture
    is counted in allocations, not in seconds.

    >>> from minigrad.debug import track_memory
    >>> x = torch.ones(1000, requires_grad=True)  # 4000 bytes
    >>> with track_memory() as memory:
    ...     y = (x + 1).exp().sum()
    >>> memory.peak, memory.live, memory.saved_by_op
    (8000, 4004, {'ExpBackward0': 4000})
    """
    ledger = _Ledger()
    try:
        with watching(ledger):
            yield MemoryReport(ledger)
    finally:
        ledger.is_open = False


class MemoryReport:
    """What `track_memory` found, in bytes. It prints as a table and shows as a picture.

    The numbers can be read during the block, and stay as they were at its end.
    """

    def __init__(self, ledger: "_Ledger") -> None:
        self._ledger = ledger

    @property
    def live(self) -> int:
        """The bytes in use."""
        return self._ledger.samples[-1].live

    @property
    def peak(self) -> int:
        """The most bytes that were in use at one time."""
        return max(sample.live for sample in self._ledger.samples)

    @property
    def saved(self) -> int:
        """The part of `live` that graphs are keeping for backward."""
        return self._ledger.samples[-1].saved

    @property
    def peak_saved(self) -> int:
        """The most bytes that graphs kept at one time."""
        return max(sample.saved for sample in self._ledger.samples)

    @property
    def saved_by_op(self) -> dict[str, int]:
        """`peak_saved`, split by kind of node, largest first.

        A storage that several nodes saved goes to the first of them. A composite such as
        `layer_norm` appears as the ops that it is made of. What `saved_tensors_hooks` or
        `checkpoint` keep is live, but not saved.
        """
        saved = [sample.saved for sample in self._ledger.samples]
        moment = saved.index(max(saved))
        totals: Counter[str] = Counter()
        for charge in self._ledger.charges:
            if charge.start <= moment and (charge.end is None or moment < charge.end):
                totals[charge.op] += charge.size
        return dict(totals.most_common())

    def picture(self) -> Picture:
        """Live and saved bytes over time, and a bar for each op. It has a `save` method."""
        return memory_picture(self._ledger.samples, self.saved_by_op)

    def __repr__(self) -> str:
        return repr(self.picture())

    def _repr_html_(self) -> str:
        return self.picture()._repr_html_()


@dataclass
class _Charge:
    """A storage was kept for backward, from one sample to another."""

    op: str
    size: int
    start: int
    end: int | None = None


@dataclass
class _Entry:
    """Memory that was taken during the block."""

    size: int
    storages: int = 0  # two when a result takes over a temporary's memory, as in `reshape`
    savers: int = 0
    charge: _Charge | None = None


class _Ledger(Observer):
    """Takes a sample whenever a storage is made, saved, let go or freed. It keeps none alive."""

    def __init__(self) -> None:
        self.is_open = True
        self.samples = [Sample(live=0, saved=0)]
        self.charges: list[_Charge] = []
        self.entries: dict[int, _Entry] = {}  # by address

    def sample(self, live: int = 0, saved: int = 0) -> None:
        if self.is_open:
            last = self.samples[-1]
            self.samples.append(Sample(last.live + live, last.saved + saved))

    def tensor_made(self, tensor: Tensor) -> None:
        storage = tensor.untyped_storage()
        address = storage.data_ptr()
        if address not in self.entries:
            self.entries[address] = _Entry(storage.nbytes())
            self.sample(live=storage.nbytes())
        self.entries[address].storages += 1
        weakref.finalize(storage, self.freed, address, weakref.ref(tensor), len(self.samples))

    def freed(self, address: int, tensor: weakref.ref[Tensor], moment: int) -> None:
        entry = self.entries[address]
        entry.storages -= 1
        if entry.storages:
            return
        del self.entries[address]
        if self.is_open and moment == len(self.samples) and tensor() is not None:
            # A view is made like any tensor, and at once trades its storage for its parent's.
            # It never had memory of its own.
            self.samples.pop()
        else:
            self.end_charge(entry)  # assigning `.data` takes a storage from under its savers
            self.sample(live=-entry.size)

    def tensor_saved(self, node: Node, saved: Saved) -> None:
        entry = None if saved.storage is None else self.entries.get(saved.storage.data_ptr())
        if entry is None:
            return
        entry.savers += 1
        if entry.charge is None:
            entry.charge = _Charge(node.label, entry.size, start=len(self.samples))
            self.charges.append(entry.charge)
            self.sample(saved=entry.size)

        def receipt(node: Node, saved: Saved) -> None:
            """Checks nothing, but goes when backward frees the node or the graph is dropped."""

        add_audit(saved, receipt)
        weakref.finalize(receipt, self.let_go, entry)

    def let_go(self, entry: _Entry) -> None:
        entry.savers -= 1
        if not entry.savers:
            self.end_charge(entry)

    def end_charge(self, entry: _Entry) -> None:
        if entry.charge is not None:
            entry.charge.end, entry.charge = len(self.samples), None
            self.sample(saved=-entry.size)

    def node_ran(self, node: Node, grads: Grads) -> None:
        if node.edges:
            self.samples.append(self.samples[-1]._replace(in_backward=True))
