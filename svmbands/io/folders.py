"""Finding which files of a folder are its bands, or its spectra."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path

from svmbands.core.text import natural_key
from svmbands.io.formats.registry import data_suffix, likely_contents, usual_suffixes
from svmbands.storage.record import is_prediction

_NOT_DATA = ("results", "__pycache__", "__macosx", "venv", "node_modules")
_NOTES = re.compile(r"readme|notes?|licen[cs]e|citation|changelog|thumbs|desktop", re.IGNORECASE)
ARRAYS = "it is a cube or an array"
_NO_SPECTRA = {
    **dict.fromkeys(usual_suffixes("raster"), ARRAYS),
    **dict.fromkeys((".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif"), "it is a picture"),
    **dict.fromkeys(
        (".md", ".pdf", ".doc", ".docx", ".html", ".log", ".py", ".r", ".m", ".ipynb"),
        "it is a note or a script",
    ),
    **dict.fromkeys((".yaml", ".yml", ".json", ".xml", ".ini", ".db"), "it holds settings"),
    **dict.fromkeys((".zip", ".gz"), "it is an archive"),
}
_RASTERS = usual_suffixes("raster")


def subfolders(folder: Path) -> list[Path]:
    """Return the subfolders that may hold a user's data, in natural order."""
    children = (child for child in folder.iterdir() if child.is_dir() and not _why_no_data(child))
    return sorted(children, key=natural_key)


def files_in(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """Return the files with these suffixes, but no hidden ones and none that `predict` wrote."""
    files = (f for f in folder.iterdir() if suffixes is None or data_suffix(f) in suffixes)
    return sorted((f for f in files if f.is_file() and not _why_not_the_users(f)), key=natural_key)


def images_of(folder: Path) -> list[Path]:
    """Return the folder's images, or an empty list if it holds at least as many spectra.

    In that case the images are taken for pictures that accompany the spectra.
    """
    images = [each for each in files_in(folder, _RASTERS) if likely_contents(each)[0] == "raster"]
    data = {each.stem for each in images}  # an ENVI pair's other file has any suffix
    spectra = (each for each in spectrum_files(folder) if each.stem not in data)
    return images if len(list(islice(spectra, len(images)))) < len(images) else []


def spectrum_files(folder: Path, depth: int = 8) -> Iterator[Path]:
    """Yield all files that may be spectra."""
    return (path for path, reason in classified_files(folder, depth) if not reason)


def classified_files(folder: Path, depth: int = 8) -> Iterator[tuple[Path, str]]:
    """Yield every file with the reason why it is no spectrum, or with "" if it may be one.

    A folder that is passed over is yielded as a whole. The limit on the depth ends any loop of
    links.
    """
    children = sorted(folder.iterdir(), key=natural_key)
    folders = [child for child in children if child.is_dir()]
    for file in (child for child in children if child.is_file()):
        yield file, _why_not_the_users(file) or _why_no_spectrum(file)
    for child in folders:
        if reason := _why_no_data(child) or ("" if depth else "it lies too deep"):
            yield child, reason
        else:
            yield from classified_files(child, depth - 1)


def _why_no_data(folder: Path) -> str:
    if folder.name.startswith("."):
        return "it is hidden"
    is_made = folder.name.lower() in _NOT_DATA or (folder / ".svmbands").exists()
    return "it holds results or programs" if is_made else ""


def _why_not_the_users(file: Path) -> str:
    if file.name.startswith((".", "~$")):  # the second is Excel's lock
        return "it is hidden"
    return "'svmbands predict' wrote it" if is_prediction(file) else ""


def _why_no_spectrum(file: Path) -> str:
    if _NOTES.fullmatch(file.stem):
        return "it is a note or a script"
    reason = _NO_SPECTRA.get(data_suffix(file), "")
    return "" if reason == ARRAYS and likely_contents(file) == ["spectrum"] else reason
