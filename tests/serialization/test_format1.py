"""Files in format 1. Commit 18d384f made the fixtures, which must load forever."""

import io
import json
import zipfile

import numpy as np
import pytest

import minigrad as torch
from tests.nn import models
from tests.serialization.files import FIXTURES, assert_refused, check_everything, loaded, zipped

GOOD = (FIXTURES / "version1_pair.pt").read_bytes()  # tensor([1., 2.])


def test_values_types_and_sharing_come_back():
    check_everything(torch.load(FIXTURES / "version1.pt"))


def test_training_resumes_as_it_went_on_then(device):
    checkpoint = torch.load(FIXTURES / "version1_run.pt", map_location=device)
    model, _, loader = models.prepare(torch, models.mlp, device)
    optimizer = torch.optim.Adam(model.parameters())
    model.load_state_dict(checkpoint["model"])
    optimizer.load_state_dict(checkpoint["optimizer"])
    torch.set_rng_state(checkpoint["random"].cpu())
    losses = models.train(torch, model, optimizer, loader, epochs=1)
    assert losses == pytest.approx(checkpoint["next_losses"], rel=1e-4)


def altered(array=None, tensor=(), compression=zipfile.ZIP_STORED, **changes):
    """GOOD with another array, or other entries in its index, and with right checksums."""
    archive = zipfile.ZipFile(io.BytesIO(GOOD))
    index = json.loads(archive.read("minigrad.json"))
    index["tensors"][0].update(tensor)
    members = {
        "minigrad.json": json.dumps(index | changes),
        "0.npy": array or archive.read("0.npy"),
    }
    return zipped(members, compression)


def npy(descr, shape, data):
    file = io.BytesIO()
    header = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + data


BAD = {
    "truncated": (GOOD[:-30], "truncated"),
    "newer": (altered(version=2), "version 2"),
    "compressed": (altered(compression=zipfile.ZIP_DEFLATED), "compressed"),
    "array claims more": (altered(npy("<f4", (2**40,), bytes(8))), "claims 4398046511104 .* 8"),
    "array claims less": (altered(npy("<f4", (-1,), bytes(8))), "claims -4"),
    "objects": (altered(npy("|O", (1,), bytes(8))), "not a tensor dtype"),
    "shape claims more": (altered(tensor={"shape": [2**40]}), "damaged"),
    "offset past the end": (altered(tensor={"offset": 1}), "damaged"),
    "offset before the start": (altered(tensor={"offset": -1}), "damaged"),
    "negative stride": (altered(tensor={"strides": [-1]}), "damaged"),
    "stride that wraps": (altered(tensor={"shape": [5], "strides": [2**62]}), "damaged"),
    "no such storage": (altered(tensor={"storage": 1}), "damaged"),
    "no such tag": (altered(object={"eval": "1"}), "damaged"),
    "no such dtype": (altered(object={"dtype": "__builtins__"}), "damaged"),
    "no such device": (altered(storages=[{"device": "cuda:99"}]), "map_location"),
    "bottomless": (zipped({"minigrad.json": "[" * 100_000}), "damaged"),
}


@pytest.mark.parametrize(("data", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_named_with_the_cause_and_costs_no_memory(data, cause, tmp_path):
    assert_refused(data, RuntimeError, cause, tmp_path)


def test_the_other_byte_order_loads():
    assert loaded(altered(npy(">i2", (2,), b"\x00\x01\x01\x00"))).tolist() == [1, 256]
