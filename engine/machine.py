"""Where things are kept on this machine, and how much of it we may use."""

import math
import mmap
import os
import sys
from contextlib import suppress
from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.home import home_folder
from nlplab.engine.messages import _

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
PROCESS = Path("/proc/self")
CONTROL_GROUPS = Path("/sys/fs/cgroup")
TASKS_PER_CORE = 16  # each library starts a pool of its own, and the app and shell count too


def runs_folder() -> Path:
    return home_folder() / "runs"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    cache = os.environ.get("NLPLAB_CACHE")
    return Path(cache).expanduser().absolute() if cache else user_cache_path("nlplab")


def usable_cores() -> int:
    """The cores that we may run on, or fewer if a container or `ulimit -u` allows less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits: list[float] = [cores or 1]
    for group in _control_groups("cpu"):
        share = _numbers(group / "cpu.max")
        share = share or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us")
        if len(share) == 2:  # so many microseconds in every so many
            limits.append(share[0] / share[1])
    tasks = [n for group in _control_groups("pids") for n in _numbers(group / "pids.max")]
    limits += [n / TASKS_PER_CORE for n in (*tasks, *_ulimit("RLIMIT_NPROC"))]
    return max(1, int(min(limits)))


def default_threads() -> int:
    """One core stays free: threads that fight over cores can be a hundred times slower."""
    return max(1, min(4, usable_cores() - 1))


def usable_memory() -> float:
    """Bytes: the machine's, or fewer if a container or `ulimit` allows less."""
    limits = [math.inf]
    if hasattr(os, "sysconf"):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for group in _control_groups("memory"):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    # `ulimit -v` counts addresses, of which the libraries have taken gigabytes already.
    limits += [max(0, most - mapped_memory()) for most in _ulimit("RLIMIT_AS")]
    limits += _ulimit("RLIMIT_DATA")
    return min(limits)


def mapped_memory() -> int:
    """Bytes of addresses that this process has taken, or 0 where the system does not say."""
    return sum(pages * mmap.PAGESIZE for pages in _numbers(PROCESS / "statm")[:1])


def resident_memory() -> int:
    """Bytes that this process holds, or 0 where the system does not say."""
    return sum(pages * mmap.PAGESIZE for pages in _numbers(PROCESS / "statm")[1:2])


def require_memory(size: float, what: str) -> None:
    """Refuse `size` bytes before they are asked for, if we may not have them."""
    if size > (memory := usable_memory()):
        message = _(
            "{what} needs about {size:,.1f} GB of memory and this machine allows {memory:,.1f} GB. "
            "Choose smaller settings."
        )
        raise InputError(message.format(what=what, size=size / 1e9, memory=memory / 1e9))


def _control_groups(controller: str) -> list[Path]:
    """The folders of our cgroup and of those above it, in either version: each may set a limit."""
    try:
        memberships = [line.split(":", 2) for line in (PROCESS / "cgroup").read_text().splitlines()]
    except OSError:
        return []
    folders = []
    for _number, controllers, name in memberships:
        if not controllers or controller in controllers.split(","):
            root = CONTROL_GROUPS / controller if controllers else CONTROL_GROUPS
            group = Path(name.lstrip("/"))
            folders += [root / each for each in (group, *group.parents)]
    return folders


def _numbers(*files: Path) -> list[int]:
    """The numbers in those files that exist. "No limit" is written as max or -1, and left out."""
    words: list[str] = []
    for file in files:
        with suppress(OSError):
            words += file.read_text().split()
    return [int(word) for word in words if word.isdigit()]


def _ulimit(name: str) -> list[int]:
    """The limit, if one is set."""
    if sys.platform == "win32":
        return []
    import resource

    limit = resource.getrlimit(getattr(resource, name))[0]
    return [] if limit == resource.RLIM_INFINITY else [limit]
