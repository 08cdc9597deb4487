"""The list of formats."""

import subprocess
import sys
from pathlib import Path

from svmbands.io.formats.registry import FORMATS, likely_contents


def test_every_reader_exists():
    readers = [each.reader(content) for each in FORMATS for content in each.readers]
    assert readers
    assert all(map(callable, readers))


def test_a_suffix_in_any_case_says_what_to_try_first():
    names = "a.CSV", "a.txt", "a.jdx", "a.raw"
    assert [likely_contents(Path(name)) for name in names] == [
        ["table", "spectrum"],
        ["spectrum", "table"],
        ["spectrum"],
        ["raster"],
    ]


def test_no_formats_library_is_imported_before_it_is_needed():
    script = "import sys, svmbands.io.cube, svmbands.io.table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"h5py", "netCDF4", "tifffile", "rasterio", "scipy.io"}.isdisjoint(loaded)
