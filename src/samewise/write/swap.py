"""Put one folder in the place of another."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def swap(new: Path, target: Path) -> None:
    """Afterwards `target` holds what `new` held, and `new` what `target` held, if it existed.

    Linux does this in one step. Elsewhere it takes renames, and a kill between two of them leaves the earlier folder
    whole beside `target`, under a name that ends in `.earlier`.
    """
    if not target.exists():
        new.rename(target)
    elif not _exchange(new, target):
        aside = new.with_suffix(".earlier")
        try:
            target.rename(aside)
            new.rename(target)
        finally:
            if aside.exists():
                aside.rename(new if target.exists() else target)


def _exchange(first: Path, second: Path) -> bool:
    """False where the system or the file system cannot."""
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if renameat2 is None:
        return False
    return bool(renameat2(_AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE) == 0)
