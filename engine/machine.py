"""Where things are kept on this machine, and how much of it we may use."""

import os
from pathlib import Path

from nlplab.engine.errors import InputError

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def runs_folder() -> Path:
    from platformdirs import user_data_path

    home = os.environ.get("NLPLAB_HOME")
    return (Path(home).expanduser().absolute() if home else user_data_path("nlplab")) / "runs"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    cache = os.environ.get("NLPLAB_CACHE")
    return Path(cache).expanduser().absolute() if cache else user_cache_path("nlplab")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_threads() -> int:
    """One core stays free: threads that fight over cores can be a hundred times slower."""
    return max(1, min(4, usable_cores() - 1))


def require_memory(size: float, what: str) -> None:
    """Refuse `size` bytes before they are asked for, if this machine does not have them."""
    if not hasattr(os, "sysconf"):
        return
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    if size > memory:
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory and this machine has "
            f"{memory / 1e9:,.1f} GB. Choose smaller settings."
        )
