"""What memory a process keeps between steps. Only glibc's allocator is told anything."""

import ctypes
import os
import platform

M_ARENA_MAX = -8

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Or each thread gets its own, whose free room no other can use and nothing hands back."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """The gaps between blocks in use are never returned unasked, and can grow to 100 MB."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def keep_few_kernels(most: int = 64) -> None:
    """For a worker, before the first product of matrices.

    oneDNN keeps a kernel for each of the last 1,024 shapes. Batches of every length then take
    BERT-base from 1.2 GB to 2.3, and are no faster for it.
    """
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, str(most))
