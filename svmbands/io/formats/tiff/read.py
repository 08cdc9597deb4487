"""The pages of a TIFF as one array.

tifffile lists them, since GDAL sees only the first page of a stack and knows nothing of the axes
that ImageJ and OME give it.
"""

import logging
import math
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from svmbands.core.text import decode
from svmbands.errors import InputError
from svmbands.io.formats.envi.header import read_header
from svmbands.io.formats.envi.pair import find_header, find_tiff
from svmbands.io.formats.envi.read import header_of, with_header
from svmbands.io.formats.tiff import geotiff
from svmbands.io.formats.tiff.centres import camera_centre, ome_centres, page_centres
from svmbands.io.limits import check_memory, shape_text
from svmbands.io.stored.array import Box, Raster, RasterRequest, Variable, indices
from svmbands.io.stored.gdal import checked_side_files
from svmbands.io.stored.last_loaded import load_once
from svmbands.io.stored.side_files import side_files
from svmbands.io.stored.uncompressed import FlatArray

_DIMENSIONS = {"Y": "row", "X": "column", "S": "band", "C": "band", "E": "band", "T": "time"}
# None, fax, LZW, JPEG, deflate, PackBits, LERC, LZMA, Zstandard and WebP.
_GDAL_CODECS = (1, 2, 3, 4, 5, 7, 8, 32946, 32773, 34887, 34925, 50000, 50001)
_GDAL_RECOLOURS = (5, 8)  # CMYK and CIELAB, which it would turn into RGB
# The grid and its coordinate system, and then GDAL's metadata and no-data value.
_GEOTIFF_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113)


_LENSES = (
    "The bands are single shots of a camera. If each has its own lens, they lie apart: align them "
    "with the maker's software first."
)


def open_tiff(path: Path, request: RasterRequest) -> Raster:
    """Return a TIFF as a raster, completed from any ENVI header that annotates it."""
    request.refuse_dataset(path, "TIFF")
    raster = _open_pages(path, None if request.centres is None else request.centres.values.size)
    beside = find_header(path)
    # A header with the same stem might instead describe a raw file, of which the TIFF is a copy.
    if beside and re.search(r"(?im)^\s*file.type\s*=.*tiff", decode(beside.read_bytes())):
        with_centres = request.kind == "cube" and request.centres is None
        return with_header(raster, read_header(beside), with_centres=with_centres)
    return raster


def open_by_header(path: Path, request: RasterRequest) -> Raster:
    """Return the TIFF that an ENVI header annotates, given that header or a file that it is for."""
    request.refuse_dataset(path, "ENVI")
    return open_tiff(find_tiff(header_of(path).path), request)


def _open_pages(path: Path, n_given: int | None) -> Raster:
    """Return a file's full-size pages as one raster, with the axes that tifffile would give it."""
    with _open(path) as tiff:
        every_page = [page.aspage() for page in tiff.pages]
        _check_complete(path, tiff, every_page)
        pages = [page for page in every_page if not (page.is_reduced or page.is_mask)]
        pages = _without_preview(pages)
        _check_alike(path, pages)
        first = pages[0]
        stack, stack_axes, numbers = _stack(path, tiff, pages)
        shape = (*stack, *first.shape)
        readers = [_page_reader(path, tiff, every_page[number]) for number in numbers]
        fetch = partial(_fetch, readers, stack, shape, first.dtype)
        if math.prod(stack) > len(pages):
            fetch = _single_directory(path, tiff, first, shape)
        dimensions = tuple(_DIMENSIONS.get(letter, "") for letter in stack_axes + first.axes)
        usual: tuple[str, ...] = ()
        if len(shape) == 3 and stack:
            # Pages are bands, whatever ImageJ calls them. But tifffile also writes a plain
            # rows × columns × bands array as pages, so there the wavelengths have a say.
            usual = ("band", "row", "column")
            dimensions = () if tiff.is_shaped and stack_axes == "Q" else usual
        variable = Variable("", shape, first.dtype, fetch, dimensions)
        raster = Raster("TIFF", (path,), variable, usual_axes=usual)
        if first.compression in _GDAL_CODECS:
            raw = first.photometric in _GDAL_RECOLOURS
            raster = geotiff.annotate(raster, None if stack else first.axes, n_given, raw=raw)
        elif any(tag in first.tags for tag in _GEOTIFF_TAGS) or side_files(path):
            raster = _annotate_by_proxy(raster, first, None if stack else first.axes)
        if not stack and (centre := camera_centre(first)):
            return replace(raster, centres=centre, notes=() if raster.georeference else (_LENSES,))
        if not stack:
            return replace(raster, centres=raster.centres or ome_centres(tiff))
        if any(page.is_mask for page in every_page):
            raise InputError(
                f"{path} has a band a page, and a mask page, which cannot be applied. Save it with "
                "a no-data value in place of the mask."
            )
        return replace(raster, centres=page_centres(tiff, pages))


def _annotate_by_proxy(raster: Raster, page: Any, axes: str | None) -> Raster:
    """Return the raster with what GDAL reads from a one-pixel TIFF that has the same tags.

    This stand-in is needed because GDAL opens no file whose codec it lacks.
    """
    path = raster.files[0]
    tags = (tag for tag in page.tags if tag.code in _GEOTIFF_TAGS)
    sides = [side for side in checked_side_files(path) if side.suffix.lower() != ".msk"]
    with TemporaryDirectory() as folder:
        proxy = Path(folder, path.name)
        n_bands = page.samplesperpixel
        tifffile.imwrite(
            proxy,
            np.zeros((1, 1, n_bands) if n_bands > 1 else (1, 1), page.dtype),
            photometric="minisblack",
            planarconfig="contig",
            byteorder=page.parent.byteorder,
            metadata=None,
            extratags=[tag.astuple() for tag in tags],
        )
        for side in sides:
            shutil.copy(side, folder)
        annotated = geotiff.annotate(replace(raster, files=(proxy,)), axes, None, raw=False)
    return replace(annotated, files=(path, *sides))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    def silence(record: logging.LogRecord) -> bool:
        return False

    # tifffile logs the faults that are reported here as errors.
    logger = logging.getLogger("tifffile")
    logger.addFilter(silence)
    try:
        with tifffile.TiffFile(path) as tiff:
            yield tiff
    finally:
        logger.removeFilter(silence)


def _check_complete(path: Path, tiff: Any, pages: list[Any]) -> None:
    """Refuse a truncated file. tifffile would stop quietly at a cut page, and drop bands."""
    handle, width = tiff.filehandle, tiff.tiff.offsetsize
    complete = bool(pages)
    if complete:
        handle.seek(tiff.pages.next_page_offset)
        complete = handle.read(width) == bytes(width)
    for page in pages:
        extents = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        complete &= len(extents) == math.prod(page.chunked)
        complete &= all(start + length <= handle.size for start, length in extents)
        if page.compression == 1 and all(length for _, length in extents):
            complete &= 8 * sum(page.databytecounts) >= page.size * np.min(page.bitspersample)
    if not complete:
        raise InputError(f"{path} is truncated or damaged: pages are missing. Copy it again.")


def _without_preview(pages: list[Any]) -> list[Any]:
    """Return the pages without a colour picture that comes before or after a stack of bands."""
    bands = [page for page in pages if page.samplesperpixel == 1]
    return bands if len(pages) - 1 == len(bands) > 1 and bands in (pages[1:], pages[:-1]) else pages


def _check_alike(path: Path, pages: list[Any]) -> None:
    if not pages or pages[0].dtype is None or pages[0].imagedepth > 1:
        raise InputError(f"{path} has no page of a kind that can be read. Export it as ENVI.")
    first = pages[0]
    for page in pages:
        if (page.shape, page.dtype) != (first.shape, first.dtype):
            raise InputError(
                f"{path}: page {page.index + 1} has shape {shape_text(page.shape)} ({page.dtype}), "
                f"but the first has {shape_text(first.shape)} ({first.dtype}). "
                "Save only pages of one size and type."
            )


def _stack(path: Path, tiff: Any, pages: list[Any]) -> tuple[tuple[int, ...], str, list[int]]:
    """Return the shape and the axis letters of the stack, and the pages' numbers in its order."""
    numbers = [page.index for page in pages]
    if (tiff.is_imagej or tiff.is_ome or tiff.is_shaped) and len(tiff.series) == 1:
        series, rank = tiff.series[0], len(pages[0].shape)
        stack = tuple(series.shape[:-rank])
        if tiff.is_ome:
            if any(page is None or page.parent is not tiff for page in series):
                raise InputError(f"{path} is one part of an OME-TIFF set. Save it as one file.")
            numbers = [page.index for page in series]
        if series.shape[-rank:] == pages[0].shape and len(numbers) in (1, math.prod(stack)):
            return stack, series.axes[:-rank], numbers
    return ((len(numbers),), "I", numbers) if len(numbers) > 1 else ((), "", numbers)


def _single_directory(path: Path, tiff: Any, first: Any, shape: tuple[int, ...]) -> Any:
    """Return a function that reads part of a stack in which only the first page is described.

    ImageJ writes large stacks in this way, with the other pages' values directly after the first.
    """
    array = FlatArray(path, first.dataoffsets[0], shape, first.dtype.newbyteorder(tiff.byteorder))
    if not first.is_final or array.end > tiff.filehandle.size:
        raise InputError(f"{path} is truncated: it has fewer pages than it claims. Copy it again.")
    return array.fetch


def _page_reader(path: Path, tiff: Any, page: Any) -> Callable[[Box], NDArray[Any]]:
    """Return a function that reads a box of the page.

    It reads only the strips or tiles that the box touches, if the compression allows.
    """
    if page.is_final and page.dtype.kind != "b" and all(page.databytecounts):
        dtype = page.dtype.newbyteorder(tiff.byteorder)
        return FlatArray(path, page.dataoffsets[0], page.shape, dtype).fetch
    check_memory(path, page.chunks, page.dtype.itemsize)
    if page.compression in _GDAL_CODECS and page.photometric not in _GDAL_RECOLOURS:
        return partial(geotiff.read_page, path, page.offset, page.axes, page.shape)
    check_memory(path, page.shape, page.dtype.itemsize)
    return partial(_read_whole_page, path, page.index)


def _read_whole_page(path: Path, index: int, box: Box) -> NDArray[Any]:
    return np.asarray(load_once(_decode, path, str(index))[box])


def _decode(path: Path, index: str) -> Any:
    with _open(path) as tiff:
        return tiff.pages[int(index)].asarray()


def _fetch(
    readers: list[Callable[[Box], NDArray[Any]]],
    stack: tuple[int, ...],
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    box: Box,
) -> NDArray[Any]:
    chosen = np.asarray(np.arange(len(readers)).reshape(stack)[box[: len(stack)]])
    values = np.empty([len(picks) for picks in indices(shape, box)], dtype)
    for position in np.ndindex(chosen.shape):
        values[position] = readers[chosen[position]](box[len(stack) :])
    return values
