"""Which files of a folder are its bands, or its spectra."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from svmbands.core.text import natural_key
from svmbands.io.formats.registry import usual_suffixes
from svmbands.storage.record import is_prediction

_NOT_DATA = ("results", "__pycache__", "__macosx", "venv", "node_modules")
_NOTES = re.compile(r"readme|notes?|licen[cs]e|citation|changelog|thumbs|desktop", re.IGNORECASE)
_NO_SPECTRA = {
    *(".yaml", ".yml", ".json", ".md", ".pdf", ".doc", ".docx", ".html", ".xml", ".log", ".ini"),
    *(".jpg", ".jpeg", ".bmp", ".py", ".r", ".m", ".zip", ".gz", ".db"),
}


def subfolders(folder: Path) -> list[Path]:
    """Those that may hold a user's data."""
    children = [
        child
        for child in folder.iterdir()
        if child.is_dir() and not child.name.startswith(".") and child.name.lower() not in _NOT_DATA
    ]
    return sorted((c for c in children if not (c / ".svmbands").exists()), key=natural_key)


def files_in(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Without hidden files, Excel's locks and what `predict` wrote."""
    files = [f for f in folder.iterdir() if suffixes is None or f.suffix.lower() in suffixes]
    visible = (f for f in files if not f.name.startswith((".", "~$")) and f.is_file())
    return sorted((file for file in visible if not is_prediction(file)), key=natural_key)


def images_of(folder: Path) -> list[Path]:
    """Its images, unless they are only pictures beside more spectra."""
    images = files_in(folder, usual_suffixes("raster"))
    data = {each.stem for each in images}  # an ENVI pair's other file has any suffix
    spectra = (each for each in spectrum_files(folder) if each.stem not in data)
    return images if len(list(islice(spectra, len(images)))) < len(images) else []


def spectrum_files(folder: Path, depth: int = 8) -> Iterator[Path]:
    """All that may be spectra, to a depth that ends any loop of links."""
    others = _NO_SPECTRA.union(usual_suffixes("raster"))
    for file in files_in(folder):
        if file.suffix.lower() not in others and not _NOTES.fullmatch(file.stem):
            yield file
    for child in subfolders(folder) if depth else ():
        yield from spectrum_files(child, depth - 1)
