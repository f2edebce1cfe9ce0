import io
import json
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.protocol.instance_file import read_instance, with_losses, write_instance
from checks.protocol.json_text import json_line
from checks.protocol.limits import MOST_JSON_BYTES
from checks.strategies import mdps
from reference.errors import InvalidInput
from reference.instances.built_in import tiny
from reference.instances.instance import Instance

VERSION_1 = Path(__file__).with_name("version1")  # never write these again: later releases must still open them
TEXT = (VERSION_1 / "instance.json").read_text(encoding="utf-8")
ARRAYS = dict(np.load(VERSION_1 / "instance.npz"))


def contents(instance):
    mdp = instance.mdp
    return json_line([mdp.features, mdp.theta, mdp.norm_bound, instance.losses, instance.state_names])


def read_bytes(folder, data, name="mon modèle.json"):
    (folder / name).write_bytes(data)
    return read_instance(folder / name)


def with_entry(path, value):
    record = parent = json.loads(TEXT)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return json.dumps(record).encode()


def archive(**changes):
    file = io.BytesIO()
    np.savez(file, **{name: array for name, array in (ARRAYS | changes).items() if array is not None})
    return file.getvalue()


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_version_1_files_open(suffix):
    instance = with_losses(read_instance(VERSION_1 / f"instance{suffix}"), VERSION_1 / f"losses{suffix}")
    assert instance.mdp.kernel[0].tolist() == [[[0.75, 0.25], [0.125, 0.875]]]  # ⟨φ, θ⟩ of the file's numbers
    assert [loss[0].tolist() for loss in instance.losses] == [[[0.125, 0.875]], [[0.875, 0.125]]]
    assert instance.state_names[2] == ["café", "[bold]"]


@pytest.mark.parametrize("suffix", [".json", ".npz"])
@given(mdp=mdps())
def test_what_is_written_is_read_bit_for_bit(tmp_path_factory, suffix, mdp):
    path = tmp_path_factory.getbasetemp() / f"round trip{suffix}"
    write_instance(Instance(mdp), path)
    assert contents(read_instance(path)) == contents(Instance(mdp))


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(json.loads(TEXT), indent=2).replace("\n", "\r\n").encode(),
        TEXT.replace("1.0", "1").encode(),
        with_entry(["comment"], {"any": None}),
        json.dumps({key: value for key, value in json.loads(TEXT).items() if key != "B"}).encode(),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF", "integers", "extra key", "default B"],
)
def test_files_as_people_save_them_give_the_same_instance(tmp_path, data):
    assert contents(read_bytes(tmp_path, data)) == contents(read_instance(VERSION_1 / "instance.json"))


def test_other_types_orders_and_extra_arrays_give_the_same_instance(tmp_path):
    data = archive(
        features_0=np.asfortranarray(ARRAYS["features_0"]),
        features_1=ARRAYS["features_1"].astype(">f4"),
        features_2=ARRAYS["features_2"].astype(np.int8),
        B=ARRAYS["B"][None],
        notes=np.array([{}], dtype=object),
        version=None,
    )
    assert contents(read_bytes(tmp_path, data, "a.NPZ")) == contents(read_instance(VERSION_1 / "instance.json"))


SWAPPED = ARRAYS["features_0"].swapaxes(0, 1).tolist()

BAD_JSON = {
    r"features\[1\]\[0\]\[1\]\[0\]\[1\] .* not NaN": with_entry(["features", 1, 0, 1, 0, 1], np.nan),
    r"theta\[0\]\[1\] .* not Infinity": with_entry(["theta", 0, 1], np.inf),
    r"theta\[2\]\[0\] .* not null": with_entry(["theta", 2, 0], None),
    r"theta\[2\]\[0\] .* not true": with_entry(["theta", 2, 0], True),
    r"ragged: features\[1\]\[1\]\[0\]\[1\] has length 1": with_entry(["features", 1, 1, 0, 1], [0.5]),
    r"features\[0\] has the shape \(2, 1, 2, 2\)": with_entry(["features", 0], SWAPPED),
    r"theta\[0\] must be a list with the axes \[i\]": with_entry(["theta", 0], 1.0),
    r"losses\[0\]\[1\] has the shape": with_entry(["losses", 0, 1], [[0, 0]]),
    "must sum to 1": with_entry(["theta", 0, 0], 0.99999),
    "beyond the limit": with_entry(["B"], 1e300),
    "state_names has layers of": with_entry(["state_names", 1], ["left"]),
    "version 2.*later release": with_entry(["version"], 2),
    'format must be "lsuob-instance"': with_entry(["format"], "lsuob-trace"),
    "cut off": TEXT.encode()[:200],
    "empty": b"",
    "nested too deeply": b"[" * 100_000,
    "'B' is given twice": TEXT.replace("{", '{"B": 5,').encode(),
}

BAD_NPZ = {
    "features_0 holds Python objects": archive(features_0=np.array([[1], [1, 2]], dtype=object)),
    r"theta\[1\]\[0\] must be a finite number": archive(theta=np.array([[1, 1], [np.nan, 1], [1, 1]])),
    "theta must hold real numbers": archive(theta=ARRAYS["theta"].astype(complex)),
    "lacks the array features_1": archive(features_1=None),
    "lacks the array theta": archive(theta=None),
    "losses_1 has 2 episodes": archive(losses_1=np.zeros((2, 2, 2))),
    "later release": archive(version=2),
    "cut off": archive()[:-40],
}


@pytest.mark.parametrize(
    ("name", "cause"),
    [*(("a.json", cause) for cause in BAD_JSON), *(("a.npz", cause) for cause in BAD_NPZ)],
    ids=range(len(BAD_JSON) + len(BAD_NPZ)),
)
def test_a_bad_file_gets_a_message_that_names_the_entry_and_the_cause(tmp_path, name, cause):
    with pytest.raises(InvalidInput, match=f"{name}: .*{cause}"):
        read_bytes(tmp_path, (BAD_JSON if name == "a.json" else BAD_NPZ)[cause], name)


def test_a_huge_array_is_refused_from_its_header(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.npz", "w") as file, file.open("features_0.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": (10**4,) * 4})
    with pytest.raises(InvalidInput, match="too large"):
        read_instance(tmp_path / "huge.npz")


def test_a_huge_file_is_refused_from_its_size(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MOST_JSON_BYTES + 1)
    with pytest.raises(InvalidInput, match="too large"):
        read_instance(tmp_path / "huge.json")


def test_a_loss_file_must_fit_the_instance(tmp_path):
    np.savez(tmp_path / "losses.npz", losses_0=np.zeros((5, 1, 2)))
    with pytest.raises(InvalidInput, match=r"losses\[0\] has 1 layers, but H is 3"):
        with_losses(tiny(), tmp_path / "losses.npz")


def paths_in(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, child in children for found in [(*path, key), *paths_in(child, (*path, key))]]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=200)
@given(path=st.sampled_from(paths_in(json.loads(TEXT))), value=ANY_JSON)
@pytest.mark.filterwarnings("error")
def test_any_value_in_any_place_is_read_or_refused(tmp_path_factory, path, value):
    with suppress(InvalidInput):
        kernel = read_bytes(tmp_path_factory.getbasetemp(), with_entry(path, value)).mdp.kernel
        assert all(np.allclose(layer.sum(axis=2), 1, rtol=0, atol=1e-12) for layer in kernel)


@settings(max_examples=100)
@pytest.mark.parametrize("name", ["instance.json", "instance.npz"])
@given(where=st.floats(0, 1), junk=st.binary(min_size=1, max_size=4))
def test_any_damaged_file_is_read_or_refused(tmp_path_factory, name, where, junk):
    data = (VERSION_1 / name).read_bytes()
    start = int(where * len(data))
    with suppress(InvalidInput):
        instance = read_bytes(tmp_path_factory.getbasetemp(), data[:start] + junk + data[start + len(junk) :], name)
        assert instance.mdp.shape.layers == (1, 2, 2, 1)
