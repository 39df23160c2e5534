"""What memory a worker keeps between steps.

Each of these changes the whole process for good, so it is for a worker and never for a notebook.
"""

import ctypes
import os
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Training is 10 to 20% faster.

    glibc hands large blocks back to the system at once, so that every step would pay again to
    have their pages mapped and zeroed.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 << 20)  # the most that it accepts
        mallopt(M_TRIM_THRESHOLD, 256 << 20)


def keep_few_kernels() -> None:
    """Call it before the first product of matrices.

    oneDNN keeps a kernel for each of the last 1,024 shapes. Batches of every length then take
    BERT-base from 1.2 GB to 2.3, and are no faster for it.
    """
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
