"""Labels are laid on their cube's grid, and maps keep it. GDAL is the oracle."""

import netCDF4
import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import CRS
from rasterio import Affine
from rasterio.warp import reproject

from svmbands import InputError
from svmbands.io.cube import open_cubes
from svmbands.io.formats.envi.map_info import map_fields
from svmbands.io.formats.envi.write import write_classification
from svmbands.io.labels import read_labels

NORTH_UP = Affine(2, 0, 500_000, 0, -2, 4_000_000)
LABELS = (1 + np.arange(30, dtype="u1")).reshape(6, 5)


def save(path, values, transform=NORTH_UP, crs="EPSG:32616"):
    planes = np.moveaxis(np.atleast_3d(values), 2, 0)
    if path.suffix == ".nc":
        return save_netcdf(path, planes, transform, crs)
    driver = {".tif": "GTiff", ".img": "ENVI", ".png": "PNG"}[path.suffix]
    size = dict(zip(("count", "height", "width"), planes.shape, strict=True))
    with rasterio.open(
        path, "w", driver=driver, dtype=planes.dtype, transform=transform, crs=crs, **size
    ) as file:
        file.write(planes)
    return path


def save_netcdf(path, planes, transform, crs):
    with netCDF4.Dataset(path, "w") as file:
        for name, length in zip(("band", "north", "east"), planes.shape, strict=True):
            file.createDimension(name, length)
        for name, axis, start, step in (
            ("east", "X", transform.c, transform.a),
            ("north", "Y", transform.f, transform.e),
        ):
            centres = file.createVariable(name, "f8", [name])
            centres[:], centres.axis = start + step * (np.arange(centres.size) + 0.5), axis
        variable = file.createVariable("v", planes.dtype, ("band", "north", "east"))
        variable[:] = planes
        if crs:
            stated = {k: v for k, v in CRS(crs).to_cf().items() if k != "crs_wkt"}
            file.createVariable("system", "i4").setncatts(stated)
            variable.grid_mapping = "system"
    return path


@pytest.mark.parametrize("seed", range(36))
def test_labels_land_where_gdal_would_warp_them(tmp_path, plain, seed):
    rng = np.random.default_rng(seed)
    cube_suffix, suffix = (
        [".tif", ".img", ".nc"][seed % 3],
        [".tif", ".png", ".nc", ".img"][seed % 4],
    )

    def moved(suffix):
        flips = [1 if suffix == ".img" else rng.choice([1, -1]), rng.choice([1, -1])]
        turn = (
            Affine(0, 1, 0, 1, 0, 0)
            if suffix == ".tif" and rng.random() < 0.3
            else ~Affine.scale(1)
        )
        shift = Affine.translation(*rng.integers(-3, -1, 2))
        return NORTH_UP @ Affine.scale(*flips) @ turn @ shift

    theirs, of_labels = moved(cube_suffix), moved(suffix)
    (cube,) = open_cubes(save(tmp_path / f"cube{cube_suffix}", plain, theirs))
    laid = read_labels(save(tmp_path / f"labels{suffix}", LABELS, of_labels)).on(cube)
    right, systems = np.zeros_like(LABELS), {"src_crs": "EPSG:32616", "dst_crs": "EPSG:32616"}
    reproject(LABELS, right, src_transform=of_labels, dst_transform=theirs, **systems)
    assert_array_equal(laid.values, right)
    assert [notice.code for notice in laid.notices] == ["other-grid"] * 2 * (not right.all())


@pytest.mark.parametrize(
    ("change", "crs", "cause"),
    [
        (Affine.translation(0.5, 0), "EPSG:32616", "not on the grid"),
        (Affine.scale(1.05), "EPSG:32616", "not on the grid"),
        (Affine.scale(2), "EPSG:32616", "not on the grid"),
        (Affine.rotation(10), "EPSG:32616", "not on the grid"),
        (Affine.translation(5, 0), "EPSG:32616", "outside the grid"),
        (Affine.scale(1), "EPSG:32617", "zone 17N"),
        (Affine.scale(1), "EPSG:4326", "not on the grid"),
    ],
)
def test_any_other_grid_is_refused_with_both_named(tmp_path, plain, change, crs, cause):
    (cube,) = open_cubes(save(tmp_path / "cube.img", plain))
    labels = read_labels(save(tmp_path / "labels.tif", LABELS, NORTH_UP @ change, crs))
    with pytest.raises(InputError, match=cause) as refusal:
        labels.on(cube)
    assert "has 6 × 5 pixels from (500000, 4000000), in steps of 2 and -2" in str(refusal.value)
    assert str(refusal.value).count(" pixels from ") == 2


def test_labels_without_a_grid_or_a_system_go_by_what_they_have(tmp_path, plain):
    (cube,) = open_cubes(save(tmp_path / "cube.tif", plain))
    np.save(tmp_path / "labels.npy", LABELS)
    south_up = NORTH_UP @ Affine.translation(0, 6) @ Affine.scale(1, -1)
    flipped = save(tmp_path / "labels.img", LABELS[::-1], south_up, None)
    for path in (tmp_path / "labels.npy", flipped):
        assert_array_equal(read_labels(path).on(cube).values, LABELS)


@pytest.mark.parametrize(
    ("change", "suffix", "crs"),
    [
        *(
            (Affine.scale(1, 1.5), ".tif", crs)
            for crs in (32733, 4326, 3035, 2263, 27700, 3857, 3413, 4269)
        ),
        *((Affine.scale(1, -1), ".nc", crs) for crs in (32616, 4326, 3035, None)),
        (Affine.scale(-1, 1), ".tif", 32616),
        (Affine.scale(-1, -1), ".tif", 2263),
        (Affine.rotation(-130), ".tif", 4326),
        (Affine.rotation(90) @ Affine.scale(1, 3), ".tif", None),
        (Affine.rotation(20) @ Affine.scale(1, -1), ".tif", 3035),
    ],
)
def test_a_map_opens_in_gdal_where_its_cube_does(tmp_path, plain, change, suffix, crs):
    transform = Affine(0.25, 0, 11, 0, -0.25, 47) @ change
    (cube,) = open_cubes(save(tmp_path / f"cube{suffix}", plain, transform, crs and f"EPSG:{crs}"))
    looks = {"names": ["a"] * 31, "colours": [(0, 0, 0)] * 31, "description": ""}
    write_classification(
        tmp_path / "map.hdr", LABELS, map_info=map_fields(cube.georeference), **looks
    )
    with rasterio.open(tmp_path / "map.img") as file:
        assert_allclose(file.transform[:6], transform[:6], atol=1e-9)
        assert crs is None or CRS(file.crs.to_wkt()).equals(
            f"EPSG:{crs}", ignore_axis_order=suffix == ".nc"
        )
        assert crs is None or suffix == ".nc" or file.crs == f"EPSG:{crs}"
    assert_array_equal(read_labels(tmp_path / "map.hdr").on(cube).values, LABELS)
