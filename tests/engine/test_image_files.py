import gzip
import io
import lzma
import pickle
import shutil
import struct
import tarfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.report import LEFT_OUT, SPLITS
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images import formats
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.pickles import read_pickle
from nlplab.engine.preview import preview

PIXELS = np.random.default_rng(0).integers(256, size=(40, 3072), dtype=np.uint8)
LABELS = np.arange(40, dtype=np.uint8) % 10
RECORDS = np.column_stack([LABELS, PIXELS]).tobytes()


def read(path, **given):
    """Each split as its files give it, with nothing held out."""
    intake = Intake(Source(str(path)), ImageReader(ImageSettings(**given)))
    return {split: examples for split in SPLITS if (examples := intake.read(split))}


def report(path, **given):
    return preview("images", Source(str(path)), given)


def left_out(path):
    return {file.name: file.reason for file in report(path).files if file.use == LEFT_OUT}


def pixels(examples):
    return np.array([example.inputs for example in examples])


def labels(examples):
    return [example.label for example in examples]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def pictures(names):
    """A different picture under each name."""
    return {name: saved(Image.new("L", (4, 4), n)) for n, name in enumerate(names.split())}


def assert_cifar(examples, classes=formats.CIFAR_CLASSES.split()):  # noqa: B008
    assert (pixels(examples) == PIXELS.reshape(40, 3, 32, 32)).all()
    assert labels(examples) == [classes[label] for label in LABELS]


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
    assert_cifar(read(folder)["train"])
    with monkeypatch.context() as patch:
        patch.setattr(formats, "_cifar_batch", None)
        assert_cifar(read(folder)["test"])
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
        assert_cifar(found["train"], "abcdefghij")
    assert not list(tmp_path.rglob("*.bin"))


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_pickle_protocol(tmp_path, protocol):
    batch = {b"data": PIXELS, "labels": LABELS.astype(int) if protocol % 2 else LABELS.tolist()}
    (tmp_path / "data_batch_1").write_bytes(pickle.dumps(batch, protocol))
    assert_cifar(read(tmp_path / "data_batch_1")["train"])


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


IMAGES = struct.pack(">4I", 0x803, 40, 48, 64) + PIXELS.tobytes()
NUMBERS = struct.pack(">2I", 0x801, 40) + LABELS.tobytes()


def test_idx_files(tmp_path):
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(IMAGES, 1))
    with pytest.raises(InputError, match="needs its labels"):
        read(tmp_path)
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(NUMBERS)
    for path in (tmp_path / "t10k-images-idx3-ubyte.gz", tmp_path):
        [test] = read(path).values()
        assert (pixels(test) == PIXELS.reshape(40, 1, 48, 64)).all()
        assert labels(test) == list(map(str, LABELS))
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(NUMBERS[:-1])
    with pytest.raises(InputError, match="promises 40 bytes, and 39 follow"):
        read(tmp_path)


@pytest.mark.parametrize(
    "again",
    [
        "train-{}.idx{}-ubyte",
        "train-{}-idx{}-ubyte.gz",
        "raw/train-{}-idx{}-ubyte",
        "train_{}_idx{}",
    ],
)
def test_mnist_in_two_spellings_is_loaded_once(tmp_path, again):
    for pattern in ("train-{}-idx{}-ubyte", again):
        pack = gzip.compress if pattern.endswith(".gz") else bytes
        files = {pattern.format("images", 3): IMAGES, pattern.format("labels", 1): NUMBERS}
        write(tmp_path / "mnist", {name: pack(content) for name, content in files.items()})
    assert len(read(tmp_path / "mnist")["train"]) == 40
    assert len(left_out(tmp_path / "mnist")) == 2


def test_two_data_sets_with_the_same_file_names_are_not_mixed(tmp_path):
    for name, images in (("MNIST", IMAGES), ("KMNIST", IMAGES[:16] + IMAGES[:15:-1])):
        files = {"train-images-idx3-ubyte": images, "train-labels-idx1-ubyte": NUMBERS}
        write(tmp_path / "data" / name / "raw", files)
    with pytest.raises(InputError, match="two data sets"):
        read(tmp_path / "data")


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
@pytest.mark.parametrize(
    ("train", "test", "others"),
    [
        ("seg_train/seg_train/{}", "seg_test/seg_test/{}", "seg_pred/seg_pred/1.png"),
        ("all/Training/{}", "all/Testing/{}/more", "cover.png all/Training/loose.png"),
        ("x/train/{}", "x/test/{}", "x/x/train/sea/1.png x/val/images/1.png x/extra/sea/1.png"),
        ("train_test_split/train/{}", "train_test_split/test/{}", "train_test_split/.a/1.png"),
        ("images/{}", "test/{}", "notes.docx"),
        ("{}/train", "{}/test", ""),
        ("训练集/{}", "testset/{}", ""),
    ],
)
def test_splits_and_classes_are_found_in_any_usual_layout(tmp_path, packing, train, test, others):
    used = [f"{train.format('forest')}/1.png", f"{train.format('sea')}/1.png"]
    names = " ".join([*used, f"{test.format('sea')}/1.png", others])
    path = write(tmp_path / "set", pictures(names))
    if packing:
        path = shutil.make_archive(tmp_path / "packed", packing, path)
    found = {split: labels(examples) for split, examples in read(path).items()}
    assert found == {"train": ["forest", "sea"], "test": ["sea"]}
    assert len(left_out(path)) == len(others.split())


def test_an_archive_for_each_split(tmp_path):
    for split, names in (("train", "forest/1.png sea/1.png"), ("test", "sea/1.png")):
        folder = write(tmp_path / split, pictures(names))
        shutil.make_archive(tmp_path / "set" / f"seg_{split}", "zip", folder)
    assert {split: len(each) for split, each in read(tmp_path / "set").items()} == {
        "train": 2,
        "test": 1,
    }


def test_a_class_may_be_called_train(tmp_path):
    found = read(
        write(tmp_path / "set", pictures("car/1.png train/1.png test_tube/a/1.png van/1.png"))
    )
    assert labels(found["train"]) == ["car", "test_tube", "train", "van"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("cat.1.png dog.1.png", "does not say what its images show"),
        ("train/cat.1.png train/dog.1.png test1/1.png", "does not say what its images show"),
        ("a/cat/1.png a/dog/1.png b/cat/1.png b/dog/1.png", "'cat, dog' inside each"),
    ],
)
def test_folders_that_leave_the_classes_open_are_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        read(write(tmp_path / "set", pictures(names)))
    if "inside" in cause:
        assert labels(read(tmp_path / "set", label="2")["train"]) == ["cat", "dog"] * 2


def test_a_damaged_picture_is_named_and_left_out(tmp_path):
    write(tmp_path / "set", pictures("红/1.png b/1.png") | {"b/666.jpg": "", "b/Thumbs.db": "x"})
    assert labels(read(tmp_path / "set")["train"]) == ["b", "红"]
    assert set(left_out(tmp_path / "set")) == {"b/666.jpg", "b/Thumbs.db"}


RAMP = np.tile(np.arange(8) / 7, (8, 1))  # black on the left, white on the right
GREY = Image.fromarray(np.rint(255 * RAMP).astype(np.uint8))
TURNED = Image.Exif()
TURNED[0x0112] = 6


def ink(colour, alpha):
    image = Image.new("RGBA", (8, 8), colour)
    image.putalpha(alpha)
    return image


RAMPS = {
    "16-bit": saved(Image.fromarray((65535 * RAMP).astype(np.uint16))),
    "16-bit, big-endian": saved(Image.fromarray((65535 * RAMP).astype(">u2")), "TIFF"),
    "12 bits in 16": saved(Image.fromarray((4095 * RAMP).astype(np.uint16))),
    "8 bits in 32": saved(Image.fromarray((255 * RAMP).astype(np.int32)), "TIFF"),
    "floats to 1": saved(Image.fromarray(RAMP.astype(np.float32)), "TIFF"),
    "floats to 255": saved(Image.fromarray((255 * RAMP).astype(np.float32)), "TIFF"),
    "palette": saved(GREY.convert("RGB").quantize(8), "GIF"),
    "black ink": saved(ink("black", ImageOps.invert(GREY))),
    "white ink": saved(ink("white", GREY)),
    "grey with alpha": saved(GREY.convert("LA")),
    "CMYK": saved(GREY.convert("CMYK"), "JPEG", quality=100),
    "turned JPEG": saved(GREY.rotate(90), "JPEG", quality=100, exif=TURNED),
    "turned TIFF": saved(GREY.rotate(90), "TIFF", exif=TURNED),
}


@pytest.mark.parametrize("kind", RAMPS)
def test_every_depth_and_mode_gives_the_same_picture(tmp_path, kind):
    bits = saved(Image.fromarray(RAMP > 0.5))
    found = read(write(tmp_path / "set", {"a/1.png": RAMPS[kind], "b/1.png": bits}), side=8)
    expected = np.array([[255 * RAMP], [255 * (RAMP > 0.5)]])
    assert pixels(found["train"]) == pytest.approx(expected, abs=2)


def test_deep_pictures_share_one_scale_or_are_refused(tmp_path):
    values = {"train/a/1.png": 60000, "train/b/1.png": 1024, "test/b/1.png": 2048}
    files = {name: saved(Image.new("I;16", (4, 4), value)) for name, value in values.items()}
    found = read(write(tmp_path / "set", files))
    assert [each.inputs.max() for each in found["train"] + found["test"]] == [234, 4, 8]
    write(tmp_path / "set", {"train/a/2.tif": saved(Image.new("F", (4, 4), -0.5), "TIFF")})
    with pytest.raises(InputError, match=r"2\.tif has values from -0\.5"):
        read(tmp_path / "set")


@pytest.mark.parametrize(
    "text",
    [
        "x,y,label\n0.5,2,cat\n1,3,dog\n1.5,4,cat\n",
        "\ufeffPets\r\n\r\nID;Class;X;Y\r\n1;cat;0,5;2\r\n2;dog;1;3\r\n3;Cat;1,5;4",
        "cat\t0.5\t2\ndog\t1\t3\ncat\t1.5\t4\n",
        "a,b,label,remarks\n0.5,2,cat,\n1,3,dog,checked\n1.5,4,cat,\n",
        "a,b,kind\n0.5,2,cat\n1,3,dog\n1.5,4,cat\n",
        "a,PetId,b,kind\n0.5,7,2,cat\n1,8,3,dog\n1.5,9,4,cat\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, newline="")
    reader = ImageReader(ImageSettings())
    found = reader.arrays(Intake(Source(str(tmp_path / "t.csv")), reader).splits())
    assert found.splits["train"].inputs.tolist() == [[0.5, 2], [1, 3], [1.5, 4]]
    assert (found.classes, found.splits["train"].labels.tolist()) == (["cat", "dog"], [0, 1, 0])


@pytest.mark.parametrize("test", ["id,x,y\n9,1,0\n", "x,y,kind\n1,0,\n", "1,0\n2,1\n"])
def test_a_competitions_folder(tmp_path, test):
    train = "id,x,y,kind\n1,5,0,a\n2,6,1,b\n"
    write(tmp_path / "set", {"train.csv": train, "test.csv": test, "sample_submission.csv": "id\n"})
    found = report(tmp_path / "set")
    assert (found.counts, found.examples[0]) == ({"train": 2}, ["5.0 0.0", "a"])
    assert (found.guesses[0].value, set(found.classes)) == ("kind", {"a", "b"})
    assert set(left_out(tmp_path / "set")) == {"test.csv", "sample_submission.csv"}


def labelled_by(values):
    return "x,target\n" + "".join(f"{n},{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,label\n1,a\n?,b\n", "line 3: column 'x' needs a number"),
        ("x,y,kind\nn/a,1,a\n1,2,b\n2,3,a\n", "line 2: column 'x' needs a number"),
        ("x,label\n1,a\n2,\n3,b\n", "line 3: this row has no class"),
        ("x,y\n0.1,0.2\n0.3,0.4\n", "--label"),
        ("x,label\n1,a\n2,a\n", "1 class"),
        (labelled_by(f"{n % 26 / 5:.3f}" for n in range(200)), "'target' holds scores"),
        (labelled_by(25 + n * n % 321 + n // 90 * n for n in range(100)), "holds scores"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_gets_a_message(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        report(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "classes", [range(100), ["-1", "1"], ["1.0", "2.0", "5.0"], range(10, 900, 30)]
)
def test_numbered_classes_are_no_scores(tmp_path, classes):
    (tmp_path / "t.csv").write_text(labelled_by(list(classes) * 6))
    assert len(report(tmp_path / "t.csv").classes) == len(classes)
