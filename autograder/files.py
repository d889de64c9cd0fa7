"""Reading and writing people's files, so that none is lost or left half written."""

import stat
import zipfile
from collections.abc import Collection, Mapping
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import CourseError
from helpers.saving import replacing

if TYPE_CHECKING:
    from nbformat import NotebookNode

BACKUPS = "backups"
UNIX = 3  # the system whose permissions a zip states


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step: a reader finds the old content or the new, never a part."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)


def write_zip(
    path: Path, files: Mapping[str, Path | bytes], executable: Collection[str] = ()
) -> None:
    """Replace `path`, in one step, by a zip that has each file or content under its name."""
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, datetime.now().timetuple()[:6])
            entry.create_system = UNIX
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            data = content.read_bytes() if isinstance(content, Path) else content
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)


def back_up(root: Path, name: Path) -> Path:
    """Copy the file `root / name` into `root`'s backups, beside any earlier copy."""
    stem = f"{name.stem} {datetime.now():%Y-%m-%d %H.%M}"
    copies = (root / BACKUPS / name.with_stem(f"{stem} ({number})") for number in count(1))
    copy = next(path for path in copies if not path.exists())
    write_whole(copy, (root / name).read_bytes())
    return copy


def notebooks_in(folder: Path) -> list[Path]:
    """Return the names, such as `week1/quiz.ipynb`, of the notebooks one level below `folder`."""
    return sorted(path.relative_to(folder) for path in folder.glob("[!.]*/[!.]*.ipynb"))


def read_notebook(path: Path) -> "NotebookNode":
    import nbformat  # slow to import, and most callers of this module never need it

    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error


def write_notebook(path: Path, notebook: "NotebookNode") -> None:
    import nbformat

    write_whole(path, nbformat.writes(notebook) + "\n")
