"""What a child process may use, and what this one may."""

import resource
import shutil
import subprocess
import sys

import pytest

from nlplab.engine import machine
from nlplab.engine.errors import InputError
from nlplab.engine.limits import MB, Limits, Verdict, run_limited

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

HOG = "import time; kept = b'x' * 150_000_000; time.sleep(60)"
RECURSIVE_PYTHON = """
import functools, sys
sys.setrecursionlimit(10**7)
@functools.cache  # through which each call takes the C stack too
def depth(n): return n and depth(n - 1) + 1
print(depth(int(input())))
"""
RECURSIVE_CPP = """
#include <cstdio>
long depth(long n) { volatile char pad[100] = {}; return n ? depth(n - 1) + 1 + pad[0] : 0; }
int main() { long n; scanf("%ld", &n); printf("%ld", depth(n)); }
"""
RECURSIVE_JAVA = """
public class Main {
    static int depth(int n) { return n == 0 ? 0 : depth(n - 1) + 1; }
    static byte[] garbage;
    public static void main(String[] arguments) {
        for (int i = 0; i < 10000; i++) garbage = new byte[100000];
        System.out.print(depth(500000));
    }
}
"""


def python(script, text="", memory=100):
    return run_limited([sys.executable, "-S", "-c", script], text, Limits(30, memory * MB))


@pytest.mark.parametrize(
    "script",
    [
        HOG,
        f"import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', {HOG!r}])",
        "bytearray(1 << 50)",
    ],
)
def test_too_much_memory_in_the_program_or_its_child_or_at_once(script):
    assert python(script).fault is Verdict.MEMORY


def test_addresses_that_are_never_used_do_not_count():
    assert python("import mmap, time; m = mmap.mmap(-1, 1 << 30); time.sleep(0.05)").fault is None


def test_python_may_recurse_and_our_own_stack_limit_stays():
    before = resource.getrlimit(resource.RLIMIT_STACK)
    outcome = python(RECURSIVE_PYTHON, "100000", memory=256)
    assert (outcome.fault, outcome.output) == (None, "100000\n")
    assert resource.getrlimit(resource.RLIMIT_STACK) == before


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_cpp_may_recurse_until_its_memory_is_gone(tmp_path):
    program = str(tmp_path / "deep")
    subprocess.run(["g++", "-xc++", "-", "-o", program], input=RECURSIVE_CPP.encode(), check=True)
    assert run_limited([program], "1000000", Limits(30, 256 * MB)).output == "1000000"
    assert run_limited([program], "-1", Limits(30)).fault is Verdict.MEMORY


@pytest.mark.skipif(not shutil.which("javac"), reason="needs Java")
def test_java_starts_recurses_and_collects_its_garbage(tmp_path):
    (tmp_path / "Main.java").write_text(RECURSIVE_JAVA)
    outcome = run_limited(["java", str(tmp_path / "Main.java")], "", Limits(60))
    assert (outcome.fault, outcome.output, outcome.errors) == (None, "500000", "")


V1, V2 = "4:memory:/a/b\n2:cpu,cpuacct:/a/b\n0::/\n", "0::/a/b\n"


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        (V2, {"a/b/cpu.max": "250000 100000", "a/b/memory.max": "3000"}, 2, 3000),
        (V2, {"a/b/cpu.max": "max 100000", "a/b/memory.max": "max", "a/memory.max": "9"}, 8, 9),
        (V2, {"cpu.max": "50000 100000", "memory.max": "70"}, 1, 70),  # as a container sees it
        (V2, {"a/pids.max": "48", "memory.max": "70"}, 3, 70),
        (V1, {"cpu/a/cpu.cfs_quota_us": "300", "memory/a/b/memory.limit_in_bytes": "50"}, 3, 50),
        (V1, {"cpu/a/cpu.cfs_quota_us": "-1", "memory/memory.limit_in_bytes": "60"}, 8, 60),
    ],
)
def test_control_groups_of_both_versions(tmp_path, monkeypatch, membership, files, cores, memory):
    for name, text in {"cgroup": membership, "cpu/a/cpu.cfs_period_us": "100", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "PROCESS", tmp_path)
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8))
    assert (machine.usable_cores(), machine.usable_memory()) == (cores, memory)
    with pytest.raises(InputError, match="allows"):
        machine.require_memory(memory + 1, "This")


@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_ulimit_bounds_the_memory(flag):
    script = "from nlplab.engine.machine import usable_memory; print(usable_memory())"
    shell = ["sh", "-c", f'ulimit {flag} 500000; exec "$0" -c "$1"', sys.executable, script]
    assert 3e8 < float(subprocess.check_output(shell)) <= 500_000 * 1024
