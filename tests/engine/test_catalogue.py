import gzip
import hashlib
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.util import find_spec

import pytest

from nlplab.engine.data.catalogue import DataSet, catalogue
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.files import read_text
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.preview import preview
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.data import unchanged_splits
from nlplab.engine.runs.run import Run


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        """The server's `cuts` are the bytes after which each next answer breaks off."""
        outputfile.write(source.read(self.server.cuts.pop(0) if self.server.cuts else -1))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set of two files on a loopback server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("NLPLAB_MIRROR", raising=False)
    monkeypatch.setattr("nlplab.engine.data.catalogue.RETRY_PAUSES", (0, 0, 0))
    site = tmp_path / "site"
    site.mkdir()
    (site / "train_full.txt").write_bytes(b"a" * 200_000)
    (site / "书 dev.txt").write_bytes(b"b")
    files = {"train.txt": hashlib.sha256(b"a" * 200_000).hexdigest()}
    files["书 dev.txt"] = "md5:" + hashlib.md5(b"b").hexdigest()
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        server.cuts = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        yield (
            DataSet("mock", "", "", "", 1, url, files, {"train.txt": "train_full.txt"}),
            site,
            server,
        )
        server.shutdown()


def test_a_download_is_checked_and_reports_progress(served):
    data, seen = served[0], []
    assert data.find() is None
    folder = data.download(lambda *numbers: seen.append(numbers))
    assert data.find() == folder
    assert (folder / "train.txt").read_bytes() == b"a" * 200_000
    assert ("train.txt", 200_000, 200_000) in seen
    assert all(done <= total for _, done, total in seen)


def test_a_broken_download_leaves_no_data_set_and_can_be_retried(served):
    data, site, _ = served
    (site / "书 dev.txt").write_bytes(b"tampered")
    with pytest.raises(RunError, match=r"checksum.*put the files in"):
        data.download()
    assert data.find() is None
    (site / "书 dev.txt").unlink()
    with pytest.raises(RunError, match="404"):
        data.download()
    (site / "书 dev.txt").write_bytes(b"b")
    assert sorted(path.name for path in data.download().iterdir()) == sorted(data.files)


def test_without_a_connection_the_message_says_how_to_supply_the_files(served):
    data, _, server = served
    server.shutdown()
    server.server_close()
    with pytest.raises(RunError, match=r"connection failed.*NLPLAB_DATA/mock"):
        data.download()
    with pytest.raises(InputError, match="Ask a friend"):
        replace(data, url="", supply="Ask a friend").download()


def test_a_cut_download_is_tried_again_but_not_for_ever(served):
    data, _, server = served
    server.cuts = [100_000] * 5
    with pytest.raises(RunError, match=r"connection failed.*NLPLAB_MIRROR"):
        data.download()
    assert len(server.cuts) == 1
    server.cuts = [100_000, 0, 10]
    assert (data.download() / "train.txt").read_bytes() == b"a" * 200_000


def test_a_mirror_replaces_the_host_and_is_held_to_the_checksums(served, monkeypatch):
    data, site, _ = served
    copied = shutil.copytree(site, site / "prefix" / "owner", ignore=lambda *_: ["prefix"])
    monkeypatch.setenv("NLPLAB_MIRROR", data.url + "prefix/")
    elsewhere = replace(data, url=data.url + "owner/")  # where the server has nothing
    (copied / "书 dev.txt").write_bytes(b"tampered")
    with pytest.raises(RunError, match=r"from 127.0.0.1:\d+: .*checksum.*NLPLAB_MIRROR"):
        elsewhere.download()
    (copied / "书 dev.txt").write_bytes(b"b")
    assert (elsewhere.download() / "书 dev.txt").read_bytes() == b"b"
    monkeypatch.setenv("NLPLAB_MIRROR", "no scheme")
    with pytest.raises(InputError, match="NLPLAB_MIRROR"):
        elsewhere.download()


@pytest.mark.skipif(find_spec("socks") is not None, reason="PySocks is installed")
def test_a_missing_socks_library_is_named(served, monkeypatch):
    data = served[0]
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("http_proxy", data.url.replace("http", "socks5"))
    with pytest.raises(RunError, match="pip install PySocks"):
        data.download()


def test_missing_data_names_the_command_that_gets_it():
    with pytest.raises(InputError, match="nlplab data get ud-english-ewt"):
        Source.named("ud-english-ewt")


def test_the_catalogue_matches_the_real_files(real_data):
    for data in catalogue().values():
        assert data.bundled or data.find() == real_data / data.name
        for file, checksum in data.files.items():
            if ":" not in checksum:
                path = data.find() / file
                packed = path.with_name(f"{file}.gz")
                content = (
                    path.read_bytes() if path.exists() else gzip.decompress(packed.read_bytes())
                )
                assert hashlib.sha256(content).hexdigest() == checksum


def test_an_older_copy_gains_a_file_that_git_s_hash_vouches_for(served):
    old, site, _ = served
    folder = old.download()
    hello = "git:ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin
    data = replace(old, files=old.files | {"more.txt": hello}, later=["more.txt"])
    assert "lacks more.txt" in data.shortfall()
    (site / "more.txt").write_bytes(b"jello\n")
    with pytest.raises(RunError, match="checksum"):
        data.download()
    (site / "more.txt").write_bytes(b"hello\n")
    assert data.download() == folder
    assert {path.name for path in folder.iterdir()} == set(data.files)
    assert not data.shortfall()


def test_a_run_keeps_its_splits_when_its_data_set_gains_a_file(tmp_path, monkeypatch):
    def write(split, count):
        rows = (f"1\t{split}{n}\t_\tX\t_\t_\t0\troot\t_\t_\n\n" for n in range(count))
        (folder / f"zh_gsdsimp-ud-{split}.conllu").write_text("".join(rows))

    monkeypatch.setenv("NLPLAB_DATA", str(tmp_path))
    (folder := tmp_path / "ud-chinese-gsdsimp").mkdir()
    write("dev", 30)
    assert "lacks zh_gsdsimp-ud-train" in "".join(preview("parser", Source(folder.name), {}).notes)
    write("train", 50)
    assert preview("parser", Source(folder.name), {}).counts["train"] == 50
    run, lab = Run(tmp_path / "run"), find_lab("parser")
    run.folder.mkdir()
    Config("parser", {}, folder.name).write(run.config_path)  # with no record, as in 0.1
    assert len(unchanged_splits(run, entry(lab.reader)(lab.settings())).train) == 27


def test_text_is_never_guessed_at(tmp_path):
    path = tmp_path / "gbk.txt"
    path.write_bytes("one\n两\n".encode("gb18030"))
    with pytest.raises(InputError, match=r"gbk.txt, line 2: .*--encoding"):
        read_text(path)
    assert read_text(path, "gb18030") == "one\n两\n"
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(path, limit=3)
