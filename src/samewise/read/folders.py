"""Find the files that a folder or a pattern stands for."""

import glob
import re
from itertools import takewhile
from pathlib import Path

from samewise.errors import SamewiseError
from samewise.read.files import is_hidden, is_table, split_name

_WILDCARD = re.compile(r"[*?\[]")


def find_files(path: Path) -> tuple[list[Path], list[Path]]:
    """The files to read, in the order of their names, and what else a folder holds."""
    if path.is_dir():
        return _in_folder(path)
    if path.exists():
        return [path], []
    matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207  Path.glob takes no absolute pattern
    if files := [match for match in matches if not is_hidden(match) and not match.is_dir()]:
        return sorted(files, key=_counting_order), []
    problem = "matches no file" if "*" in str(path) else "does not exist"
    raise SamewiseError(f"{path} {problem}. Check the name, and that you are in the right folder.")


def stem_of(path: Path) -> str:
    """A file's name without its endings, a folder's name, or a pattern's up to its first wildcard."""
    try:
        if path.is_dir():
            return path.resolve().name
        if path.exists() or not _WILDCARD.search(str(path)):
            return split_name(path)[0]
    except OSError:  # reading it gives the refusal
        return path.name
    fixed = Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))
    return _WILDCARD.split(path.relative_to(fixed).parts[0])[0].rstrip(" -_.=") or fixed.resolve().name


def _in_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """Only the subfolders of a partitioned table, such as `year=2024`, are searched. Others may hold a run."""
    files, others = [], []
    for path in sorted(folder.iterdir(), key=_counting_order):
        if is_hidden(path):
            continue
        if path.is_dir() and "=" in path.name:
            inner, rest = _in_folder(path)
            files += inner
            others += rest
        else:
            (files if is_table(path) and not path.is_dir() else others).append(path)
    return files, others


def _counting_order(path: Path) -> list[str]:
    """`part-2` comes before `part-10`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix()), path.as_posix()]
