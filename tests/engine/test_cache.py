"""The same data cached gives the same run, and nothing that has changed meets a stale entry."""

import errno
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import numpy as np
import pytest

from nlplab.engine import checkpoint
from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data import bpe, cache, demo
from nlplab.engine.data.cache import cached, cached_rows
from nlplab.engine.data.cached_cutter import CachedCutter
from nlplab.engine.data.folders import files_of
from nlplab.engine.data.pieces import OwnPieces
from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Sentence
from nlplab.engine.errors import InputError
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.machine import cache_folder
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing

CALLS = []
posix_only = pytest.mark.skipif(os.name != "posix", reason="owners, modes and pipes")


@pytest.fixture(autouse=True)
def _keep_even_little(monkeypatch):
    monkeypatch.setattr(cache, "WORTH_KEEPING", 0)
    CALLS.clear()


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "data.txt").write_bytes(b"abc")
    return path


def decode(file, add=0):
    CALLS.append(file)
    data = file.read_bytes() if isinstance(file, Path) else file.read()
    return Checkpoint({"bytes": np.frombuffer(data, np.uint8) + add}, {"add": add})


def read(file, add=0):
    return cached(decode, file, add).weights["bytes"].tobytes()


def entries():
    return sorted((cache_folder() / "decoded").iterdir())


def test_the_work_is_done_once_for_each_option(file):
    assert [read(file), read(file, 1), read(file), read(file, 1)] == [b"abc", b"bcd"] * 2
    assert len(CALLS) == 2


@pytest.mark.parametrize("kind", ["path", "data file", "in an archive"])
def test_an_edit_that_keeps_size_and_date(tmp_path, kind):
    path = tmp_path / ("data.zip" if kind == "in an archive" else "data.txt")
    for content in (b"abc", b"abd"):
        if kind == "in an archive":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr(zipfile.ZipInfo("data.txt"), content)
        else:
            path.write_bytes(content)
        os.utime(path, (1e9, 1e9))
        given = path if kind == "path" else files_of(Source(str(path)))[0]
        assert read(given) == read(given) == content
    assert len(CALLS) == 2


def test_a_damaged_archive_is_refused_as_without_a_cache(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.txt", b"abc")
    path.write_bytes(path.read_bytes().replace(b"abc", b"abd"))
    with pytest.raises(InputError, match="Cannot read"):
        read(files_of(Source(str(path)))[0])


def edited_meanwhile(file):
    if not CALLS:
        file.write_bytes(b"new")
    return decode(file)


def test_an_edit_during_the_work_is_not_kept_under_the_old_bytes(file):
    cached(edited_meanwhile, file)
    file.write_bytes(b"abc")
    assert cached(edited_meanwhile, file).weights["bytes"].tobytes() == b"abc"


def test_another_encoding_or_language(file, monkeypatch):
    for encoding in ("utf-8", "gb18030"):
        read(files_of(Source(str(file), encoding))[0])
    monkeypatch.setattr(cache, "language", lambda: "zh")
    read(files_of(Source(str(file)))[0])
    assert len(CALLS) == 3


@pytest.mark.parametrize("newer", ["labs/model.py", "tokenizers-9.0.dist-info"])
def test_a_newer_nlplab_or_library(file, tmp_path, monkeypatch, newer):
    (engine := tmp_path / "engine" / "labs").mkdir(parents=True)
    (engine / "model.py").write_text("a = 1")
    monkeypatch.setattr(cache, "ENGINE", engine.parent)
    monkeypatch.setattr(cache, "_program", cache._program.__wrapped__)
    monkeypatch.syspath_prepend(engine.parent)
    read(file), read(file)
    (engine.parent / newer).write_text("a = 2")
    read(file)
    assert len(CALLS) == 2


def test_a_learners_function_is_neither_skipped_nor_remembered(file):
    read(file)
    with replacing({bpe.encode: bpe.encode.plain}):
        read(file), read(file, 1)
    assert (len(CALLS), len(entries())) == (3, 1)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-1] + b"!"]
)
def test_a_damaged_entry_is_made_again(file, damage):
    read(file)
    [path] = entries()
    path.write_bytes(damage(path.read_bytes()))
    assert read(file) == read(file) == b"abc"
    assert (len(CALLS), len(entries())) == (2, 1)


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache(file, monkeypatch, code):
    def fail(*arguments):
        raise OSError(code, os.strerror(code))

    read(file)
    monkeypatch.setattr(os, "fsync", fail)
    monkeypatch.setattr(Path, "touch", fail)
    assert (read(file), read(file, 1)) == (b"abc", b"bcd")
    assert (len(CALLS), len(entries())) == (2, 1)


def test_a_nearly_full_disk_is_left_to_the_runs(file, monkeypatch):
    usage = shutil.disk_usage(file.parent)._replace(free=20)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert (read(file), entries()) == (b"abc", [])


def test_no_place_for_a_cache(file, monkeypatch):
    monkeypatch.setenv("NLPLAB_CACHE", str(file))
    assert read(file) == b"abc"


def test_two_runs_at_once(file, monkeypatch):
    both, sync = Barrier(2, timeout=10), os.fsync
    monkeypatch.setattr(os, "fsync", lambda number: (both.wait(), sync(number)))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(read, [file, file])) == [b"abc", b"abc"]
    assert read(file) == b"abc"
    assert (len(CALLS), len(entries())) == (2, 1)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ENTRIES"])
def test_what_was_used_longest_ago_makes_way(file, monkeypatch, limit):
    read(file, 0), read(file, 1)
    size = sum(path.stat().st_size for path in entries())
    monkeypatch.setattr(cache, limit, size if limit == "MOST_BYTES" else 2)
    (cache_folder() / "decoded" / "half-written.new").write_bytes(b"x")
    for path in entries():
        os.utime(path, (1e9, 1e9))
    read(file, 0), read(file, 2), read(file, 0), read(file, 2)
    assert (len(CALLS), len(entries())) == (3, 2)


@posix_only
def test_only_a_private_folder_is_believed(file, monkeypatch):
    folder = cache_folder() / "decoded"
    read(file)
    folder.chmod(0o777)
    read(file)
    assert (len(CALLS), folder.stat().st_mode & 0o777) == (2, 0o700)
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    read(file), read(file, 1)
    assert (len(CALLS), len(entries())) == (4, 1)


@posix_only
def test_a_pipe_is_left_for_the_work_to_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_bytes, b"abc")
        assert read(pipe) == b"abc"


@pytest.mark.parametrize("rows", [[], [[]], [["1", "é\udc80"], [], [1, 2**40, 1]]])
def test_rows_come_back_as_they_were(rows):
    assert cached_rows(list, rows) == cached_rows(list, rows) == rows


@pytest.mark.parametrize("kind", ["f4", "f8", "i4", "i8", "u1", "?", ">f4"])
def test_the_library_reads_any_array_that_a_checkpoint_writes(tmp_path, kind):
    grid = np.arange(6).reshape(2, 3).astype(kind)
    arrays = {"odd": np.ones(3, "u1"), "turned": grid.T, "one": grid[1, 1], "none": grid[:0]}
    Checkpoint(arrays, {"名": "字"}).write(tmp_path / "saved")
    found = Checkpoint.read(tmp_path / "saved")
    assert (found.meta, found.weights["one"].shape) == ({"名": "字"}, ())
    assert found.weights["turned"].dtype.name == grid.dtype.name
    np.testing.assert_equal(found.weights, arrays)


def test_pieces_come_back_as_they_were_cut():
    texts = ["The cat sat.", "", "我爱 unheard-of cats"]
    for size in (10, 30):
        cutter = CachedCutter(pieces := OwnPieces.learn(texts * 2, size))
        assert cutter.ids(texts) == cutter.ids(texts) == pieces.ids(texts)
        assert cutter.split(texts) == cutter.split(texts) == pieces.split(texts)


@pytest.mark.parametrize(
    ("name", "file_name", "settings"),
    [
        ("parser", "a.conllu", {"hidden": 8, "embedding": 8}),
        ("translator", "a.tsv", {"width": 32}),
        ("bert", "a.txt", {"width": 32}),
        ("gpt", "a.txt", {"tokens": "bpe", "width": 32, "layers": 1, "precision": "float32"}),
        ("vectors", "a.txt", {}),
        ("finetune", "a.conllu", {}),
    ],
)
def test_a_run_is_the_same_without_the_cache_filling_it_and_from_it(
    tmp_path, monkeypatch, name, file_name, settings
):
    def written(each):
        tree, text = each.english, each.english_text
        return {
            "a.conllu": Sentence.from_words(tree.words, text, 1).conllu(tree),
            "a.tsv": f"{text}\t{''.join(each.chinese.words)}\n",
            "a.txt": f"{text}\n",
        }[file_name]

    def trained():
        trainer = entry(lab.trainer)(Job(build(lab.settings, settings), Source(str(path))))
        return trainer.step(0, 0.5).values, (saved := trainer.save()).meta, saved.weights

    lab, path = find_lab(name), tmp_path / file_name
    path.write_text("".join(map(written, demo.generate(120, seed=1))), "utf-8")
    with monkeypatch.context() as patch:
        patch.setattr(cache, "WORTH_KEEPING", np.inf)
        without = trained()
    np.testing.assert_equal(trained(), without)
    assert entries()
    monkeypatch.setattr(checkpoint, "write_atomically", None)  # so a miss would fail
    np.testing.assert_equal(trained(), without)
