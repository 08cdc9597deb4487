"""Write the frames of an SO2 camera at Etna as ENVI cubes of two bands.

Usage: python write_etna.py FOLDER_OF_PYPLIS FOLDER

The frames are from 16 September 2015, and ship with pyplis 1.5.0 (GPL-3). Each band is a FITS file
of its own. The widths of 10 nm are assumed.
"""

import sys
from pathlib import Path

import numpy as np
from astropy.io import fits
from spectral import envi

BANDS = {"wavelength": [310, 330], "fwhm": [10, 10], "wavelength units": "Nanometers"}
# What the camera saw until each time of day.
UNTIL = {"070000": "elsewhere", "070200": "cell", "071000": "sky", "240000": "gas"}


def frame(path):
    counts, header = fits.getdata(path, header=True)
    return counts.astype(float), float(header["EXP"])


source, folder = Path(sys.argv[1], "pyplis/data/testdata_minimal/images"), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
(offset, short), (dark, long) = (frame(*source.glob(f"*_{kind}_*")) for kind in ("D0L", "D1L"))
for files in zip(*(sorted(source.glob(f"*_{band}_*")) for band in ("F01", "F02")), strict=True):
    rates = [
        (counts - offset - (dark - offset) * (exposure - short) / (long - short)) / exposure
        for counts, exposure in map(frame, files)
    ]
    time = files[0].name.split("_")[3][8:14]
    kind = next(kind for end, kind in UNTIL.items() if time < end)
    cube = 1e6 * np.dstack(rates).astype("f4")
    envi.save_image(str(folder / f"{kind}_{time}.hdr"), cube, metadata=BANDS, force=True)

clear_sky = np.zeros(offset.shape, dtype=np.uint8)
clear_sky[2:12, 65:82] = 1
np.save(folder / "clear_sky.npy", clear_sky)
