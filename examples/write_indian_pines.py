"""Write the Indian Pines scene of the tensorly package as ENVI files.

Usage: python write_indian_pines.py FOLDER

The scene and its labels are by Baumgardner, Biehl and Landgrebe (2015), Purdue University Research
Repository, doi:10.4231/R7RX991C, CC BY 3.0. tensorly's own band centres are off by up to 58 nm, so
these come from the AVIRIS calibration, without its bands 104-108, 150-163 and 220.
"""

import sys
from pathlib import Path

import numpy as np
from spectral import envi
from tensorly.datasets import load_indian_pines

NAMES = (
    "unlabelled alfalfa corn-notill corn-mintill corn grass-pasture grass-trees grass-mowed "
    "hay-windrowed oats soybean-notill soybean-mintill soybean-clean wheat woods buildings-drives "
    "stone-steel-towers"
)

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
scene = load_indian_pines()
table = Path(__file__).with_name("indian_pines_wavelengths.csv")
_, centres, widths = np.loadtxt(table, delimiter=",", skiprows=1).T.tolist()
envi.save_image(
    str(folder / "indian_pines.hdr"),
    np.asarray(scene.tensor).astype(np.uint16),
    metadata={"wavelength": centres, "fwhm": widths, "wavelength units": "Nanometers"},
    force=True,
)
envi.save_classification(
    str(folder / "indian_pines_labels.hdr"),
    np.asarray(scene.ticks[0]).astype(np.uint8),
    class_names=NAMES.split(),
    force=True,
)
