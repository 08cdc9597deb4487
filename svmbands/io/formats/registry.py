"""Every format that is read: how its files are known, and which readers it has."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, TypeAlias

from svmbands.errors import InputError
from svmbands.io.formats.envi.header import starts_header
from svmbands.io.formats.envi.pair import find_header
from svmbands.io.formats.jcamp import is_jcamp
from svmbands.io.limits import first_bytes, reading
from svmbands.io.text.decoding import read_text

Content: TypeAlias = Literal["raster", "table", "spectrum"]
Recogniser: TypeAlias = Callable[[Path, bytes], bool]  # given a file and its first bytes

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# A user block may come before the HDF5 signature; MATLAB's is 512 bytes long.
_HDF5_OFFSETS = (0, 512, 1024, 2048, 4096)
_START_BYTES = _HDF5_OFFSETS[-1] + len(_HDF5_SIGNATURE)


@dataclass(frozen=True, eq=False)
class Format:
    """A reader is named as "module:function" in this package, and is imported when it is needed.

    raster:   (path, RasterRequest) -> Raster, for a cube or a label image
    table:    (path) -> (separator, rows of text)
    spectrum: (path, block) -> Spectrum
    """

    name: str
    suffixes: tuple[str, ...]  # the usual ones. They say what to look for, and not how to read it.
    takes: Recogniser
    readers: dict[Content, str]  # the likeliest content first

    def reader(self, content: Content) -> Any:
        return resolve_name(f"{__package__}.{self.readers[content]}")


def _starts(*signatures: bytes) -> Recogniser:
    return lambda path, start: start.startswith(signatures)


def _is_hdf5(path: Path, start: bytes) -> bool:
    return any(start.startswith(_HDF5_SIGNATURE, offset) for offset in _HDF5_OFFSETS)


def _is_mat73(path: Path, start: bytes) -> bool:
    return start.startswith(b"MATLAB") and _is_hdf5(path, start)


def _is_mat5(path: Path, start: bytes) -> bool:
    return start[124:128] in (b"\0\x01IM", b"\x01\0MI")


def _is_envi_header(path: Path, start: bytes) -> bool:
    return path.suffix.lower() == ".hdr" or starts_header(start[:64])


def _has_envi_header(path: Path, start: bytes) -> bool:
    with reading(path, "ENVI"):
        return not _names_binary_format(path) and find_header(path) is not None


def _is_envi_library(path: Path, start: bytes) -> bool:
    """A text file may share its stem with a cube's header."""
    is_text = any(path.suffix.lower() in each.suffixes for each in _TEXT)
    return not is_text and (_is_envi_header(path, start) or _has_envi_header(path, start))


def _is_jcamp(path: Path, start: bytes) -> bool:
    return is_jcamp(read_text(path))


def _any(path: Path, start: bytes) -> bool:
    return True


_BINARY = (
    Format("MAT v7.3", (".mat",), _is_mat73, {"raster": "hdf5:open_mat73"}),
    Format("HDF5", (".h5", ".hdf5", ".he5", ".nc"), _is_hdf5, {"raster": "hdf5:open_hdf5"}),
    Format("MAT v5", (".mat",), _is_mat5, {"raster": "matlab:open_mat5"}),
    Format("NPY", (".npy",), _starts(b"\x93NUMPY"), {"raster": "numpy_files:open_npy"}),
    Format("NPZ", (".npz",), _starts(b"PK\3\4", b"PK\5\6"), {"raster": "numpy_files:open_npz"}),
    Format(
        "TIFF",
        (".tif", ".tiff"),
        _starts(b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
        {"raster": "tiff.read:open_tiff"},
    ),
    Format(
        "NetCDF", (".nc",), _starts(b"CDF\1", b"CDF\2", b"CDF\5"), {"raster": "netcdf:open_netcdf"}
    ),
    Format("PNG", (".png",), _starts(b"\x89PNG\r\n\x1a\n"), {"raster": "png:open_png"}),
)
_ENVI = (
    Format("ENVI", (".hdr",), _is_envi_header, {"raster": "envi.read:open_image"}),
    Format("ENVI", (), _has_envi_header, {"raster": "envi.read:open_image"}),
    Format("ENVI library", (".sli",), _is_envi_library, {"spectrum": "envi.library:read_library"}),
)
_TEXT = (
    Format("JCAMP-DX", (".jdx", ".dx", ".jcm"), _is_jcamp, {"spectrum": "jcamp:read_jcamp"}),
    Format(
        "CSV", (".csv", ".tsv"), _any, {"table": "text:read_rows", "spectrum": "text:read_columns"}
    ),
    Format("text", (".txt",), _any, {"spectrum": "text:read_columns", "table": "text:read_rows"}),
)
FORMATS = (*_BINARY, *_ENVI, *_TEXT)  # the first that takes a file reads it
_REFUSED = {
    (b"\x0e\x03\x13\x01",): "is HDF4. Convert it to HDF5 or ENVI",
    (b"\x1f\x8b",): "is gzip-compressed. Decompress it",
    (b"\xff\xd8\xff",): "is a JPEG, whose compression alters values. Export it as PNG or TIFF",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "is a pickle, which is never loaded as it can run code. Save the array with numpy.save"
    ),
    (b"<VRTDataset",): "is a VRT, which points at other files. Convert it with 'gdal_translate'",
    (b"version https://git-lfs",): "is a Git LFS pointer. Fetch the data with 'git lfs pull'",
}


def format_of(path: Path, content: Content) -> Format:
    """By the file's own bytes."""
    start = first_bytes(path, _START_BYTES)
    for each in FORMATS:
        if content in each.readers and each.takes(path, start):
            return each
    raise _unknown_format(path, start)


def likely_contents(path: Path) -> list[Content]:
    """By its suffix alone, the likeliest first. Raw data may have any suffix."""
    named = (each for each in FORMATS if path.suffix.lower() in each.suffixes)
    return next((list(each.readers) for each in named), ["raster"])


def usual_suffixes(content: Content) -> tuple[str, ...]:
    """Of the files that most likely hold it."""
    own = (each for each in FORMATS if next(iter(each.readers)) == content)
    return tuple(dict.fromkeys(suffix for each in own for suffix in each.suffixes))


def _names_binary_format(path: Path) -> bool:
    return any(path.suffix.lower() in each.suffixes for each in _BINARY)


def _unknown_format(path: Path, start: bytes) -> InputError:
    for signatures, problem in _REFUSED.items():
        if start.startswith(signatures):
            return InputError(f"{path} {problem}.")
    if _names_binary_format(path):
        return InputError(
            f"{path} does not start as a {path.suffix} file does: it is damaged or in another "
            "format. Copy or export it again."
        )
    return InputError(
        f"{path} is in no known format (ENVI, HDF5, NetCDF, MAT, NPY, NPZ or TIFF). "
        f"If it is ENVI data, put its header, {path.stem}.hdr, beside it."
    )
