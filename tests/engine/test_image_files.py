import gzip
import io
import lzma
import pickle
import struct
import tarfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images import data
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.pickles import read_pickle

PIXELS = np.random.default_rng(0).integers(256, size=(40, 3072), dtype=np.uint8)
LABELS = np.arange(40, dtype=np.uint8) % 10
RECORDS = np.column_stack([LABELS, PIXELS]).tobytes()


def read(path, **given):
    return data.read_labelled(Source(str(path)), ImageSettings(**given))


def assert_cifar(examples):
    assert (examples.inputs == PIXELS.reshape(40, 3, 32, 32)).all()
    assert (examples.labels == LABELS).all()


def python2_pickle():
    """As the official batches are written: byte strings are `str`, and NumPy is `numpy.core`."""

    def text(value):
        return b"T" + struct.pack("<I", len(value)) + value

    kind = b"cnumpy\ndtype\n" + text(b"u1") + b"K\0K\1\x87R(K\3" + text(b"|") + b"NNNK\0tb"
    array = b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85" + text(b"b")
    array += b"\x87R(K\1K\x28M\0\x0c\x86" + kind + b"\x89" + text(PIXELS.tobytes()) + b"tb"
    labels = b"](" + b"".join(b"K" + bytes([label]) for label in LABELS) + b"e"
    return b"\x80\2}(" + text(b"data") + array + text(b"labels") + labels + b"u."


def archive(path, files):
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))


def test_cifar_in_binary_form_is_decoded_once(tmp_path, monkeypatch):
    (folder := tmp_path / "cifar").mkdir()
    (folder / "data_batch_1.bin.xz").write_bytes(lzma.compress(RECORDS, preset=0))
    (folder / "test_batch.bin").write_bytes(RECORDS)
    assert_cifar(read(folder).splits["train"])
    with monkeypatch.context() as patch:
        patch.setattr(data, "_decode", None)
        assert_cifar(read(folder).splits["test"])
    (folder / "test_batch.bin").write_bytes(RECORDS[:-1])
    with pytest.raises(InputError, match=r"test_batch\.bin is cut short"):
        read(folder)


def test_the_official_archives_are_read_without_being_unpacked(tmp_path):
    (folder := tmp_path / "downloads").mkdir()
    names = "\n".join("abcdefghij").encode() + b"\n\n"
    files = {"c/data_batch_1.bin": RECORDS, "../test_batch.bin": RECORDS, "c/readme.html": b""}
    archive(folder / "cifar-10-binary.tar.gz", files | {"c/batches.meta.txt": names})
    meta = pickle.dumps({b"label_names": [letter.encode() for letter in "abcdefghij"]})
    files = {"c/data_batch_1": python2_pickle(), "c/batches.meta": meta}
    archive(tmp_path / "cifar-10-python.tar.gz", files)
    for found in (read(folder), read(tmp_path / "cifar-10-python.tar.gz")):
        assert_cifar(found.splits["train"])
        assert found.classes == list("abcdefghij")
    assert not list(tmp_path.rglob("*.bin"))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_pickle_protocol(tmp_path, protocol):
    batch = {b"data": PIXELS, "labels": LABELS.astype(int) if protocol % 2 else LABELS.tolist()}
    (tmp_path / "data_batch_1").write_bytes(pickle.dumps(batch, protocol))
    assert_cifar(read(tmp_path / "data_batch_1").splits["train"])


def test_a_pickle_cannot_run_code(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for payload in (Touches(), np.array([Touches()])):
        (tmp_path / "test_batch").write_bytes(pickle.dumps({"data": payload, "labels": [0]}))
        with pytest.raises(InputError, match="may not run code"):
            read(tmp_path / "test_batch")
    assert not (tmp_path / "ran").exists()


@settings(max_examples=40)
@given(st.integers(0, 150))
def test_a_cut_pickle_gets_a_message(size):
    with pytest.raises(InputError):
        read_pickle(pickle.dumps({"data": PIXELS[:1, :99]})[:size], "file")


def test_idx_files(tmp_path):
    images = struct.pack(">4I", 0x803, 40, 48, 64) + PIXELS.tobytes()
    labels = struct.pack(">2I", 0x801, 40) + LABELS.tobytes()
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(images, 1))
    with pytest.raises(InputError, match="needs its labels"):
        read(tmp_path)
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(labels)
    for path in (tmp_path / "t10k-images-idx3-ubyte.gz", tmp_path):
        test = read(path).splits["test"]
        assert (test.inputs == PIXELS.reshape(40, 1, 48, 64)).all()
        assert (test.labels == LABELS).all()
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(labels[:-1])
    with pytest.raises(InputError, match="promises 40 bytes, and 39 follow"):
        read(tmp_path)


def test_a_folder_of_images_for_each_class(tmp_path):
    for name, mode, colour in [
        ("train/红 red/a.JPG", "RGB", "red"),
        ("train/clear/more/b.png", "RGBA", (0, 0, 0, 0)),
        ("Test/clear/c.png", "I;16", 0x8000),
    ]:
        (file := tmp_path / "set" / name).parent.mkdir(parents=True)
        Image.new(mode, (30, 20), colour).save(file)
    (tmp_path / "set" / "train" / "Thumbs.db").write_text("x")
    found = read(tmp_path / "set", side=8)
    assert found.classes == ["clear", "红 red"]
    assert found.splits["train"].inputs[:, :, 0, 0] == pytest.approx(
        np.array([[255, 255, 255], [254, 0, 0]]), abs=1
    )
    assert (found.splits["test"].inputs == np.full((1, 3, 8, 8), 128)).all()
    assert found.notes == ["Files left out, as no image in a class's folder: 1."]
    file.write_text("no image")
    with pytest.raises(InputError, match=r"c\.png is damaged"):
        read(tmp_path / "set")


@pytest.mark.parametrize(
    "text",
    [
        "x,y,label\n0.5,2,cat\n1,3,dog\n1.5,4,cat\n",
        "\ufeffPets\r\n\r\nID;Class;X;Y\r\n1;cat;0,5;2\r\n2;dog;1;3\r\n3;Cat;1,5;4",
        "cat\t0.5\t2\ndog\t1\t3\ncat\t1.5\t4\n",
        "a,b,label,remarks\n0.5,2,cat,\n1,3,dog,checked\n1.5,4,cat,\n",
        "a,b,kind\n0.5,2,cat\n1,3,dog\n1.5,4,cat\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, newline="")
    found = read(tmp_path / "t.csv")
    assert found.splits["train"].inputs.tolist() == [[0.5, 2], [1, 3], [1.5, 4]]
    assert (found.classes, found.splits["train"].labels.tolist()) == (["cat", "dog"], [0, 1, 0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,label\n1,a\n?,b\n", "line 3: column 'x' needs a number"),
        ("x,label\n1,a\n2,\n3,b\n", "line 3: this row has no class"),
        ("x,y\n0.1,0.2\n0.3,0.4\n", "--label"),
        ("x,label\n1,a\n2,a\n", "1 class"),
    ],
)
def test_a_bad_table_gets_a_message(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        data.load_splits(Source(str(tmp_path / "t.csv")), ImageSettings())
