"""Random cubes that GDAL and netCDF4 write give back what was put in, or are refused."""

import pickle

import netCDF4
import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from rasterio.enums import ColorInterp

from svmbands import InputError, read_cube
from svmbands.io.cube import open_cubes

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def write_tiff(path, cube, **options):
    """Returns the open file."""
    rows, columns, bands = cube.shape
    size = {"height": rows, "width": columns, "count": bands, "dtype": cube.dtype}
    file = rasterio.open(path, "w", **{"driver": "GTiff"} | size | options)
    file.write(np.moveaxis(cube, 2, 0))
    return file


def check_strips(rng, path, expected):
    (cube,) = open_cubes(path)
    cube = pickle.loads(pickle.dumps(cube))
    assert_allclose(cube.read(), expected, rtol=1e-12)
    rows = slice(*sorted(rng.choice(len(expected) + 1, 2, replace=False)))
    bands = rng.integers(expected.shape[2], size=3)
    assert_allclose(cube.read(rows, bands), expected[rows][:, :, bands], rtol=1e-12)


def check_cuts(rng, path, expected):
    content = path.read_bytes()
    for length in [*rng.integers(len(content), size=3), len(content) - 5]:
        cut = path.with_name(f"cut{length}{path.suffix}")
        cut.write_bytes(content[:length])
        try:
            data = read_cube(cut).data
        except InputError as error:
            assert "cut" in str(error)
        else:
            assert_allclose(data, expected, rtol=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_a_geotiff_gives_back_its_values_masks_and_centres(tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "a b?#é!.tif"
    shape = (*rng.integers(3, 40, 2), rng.integers(2, 7))
    stored = rng.integers(1, 120, shape).astype(
        rng.choice(["u1", "i1", "u2", "i2", "i4", "f4", "f8"])
    )
    centres, hidden = 400.5 + 50 * np.arange(shape[2]), rng.random(shape[:2]) < 0.2
    hidden[0, :2] = True, False
    options = {
        "compress": rng.choice(["none", "lzw", "deflate", "zstd", "packbits", "lerc", "lzma"]),
        "interleave": rng.choice(["pixel", "band"]),
        "endianness": rng.choice(["little", "big"]),
        "bigtiff": rng.choice(["yes", "no"]),
    } | ({"tiled": True, "blockxsize": 16, "blockysize": 16} if rng.random() < 0.5 else {})
    if options["compress"] == "lerc":
        del options["endianness"]
    marking = ["value", "inner mask", "mask file", "alpha", "nothing"][seed % 5]
    if marking == "alpha" and stored.dtype == "i1":
        stored = stored.astype("u1")
    gain, offset = (rng.integers(1, 9, shape[2]) / 8 for _ in range(2))
    expected = stored * gain + offset
    expected[hidden & (marking != "nothing")] = np.nan
    spare = []
    if marking == "value":
        stored[hidden] = options["nodata"] = 0
    if marking == "alpha":
        stored, spare = np.dstack([stored, (255 * ~hidden).astype(stored.dtype)]), [1]
    rows, columns, count = stored.shape
    options |= {"height": rows, "width": columns, "count": count, "dtype": stored.dtype}
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=marking == "inner mask"),
        rasterio.open(path, "w", driver="GTiff", **options) as file,
    ):
        if spare:
            file.colorinterp = [*[ColorInterp.gray] * shape[2], ColorInterp.alpha]
        file.scales, file.offsets = [*gain, *spare], [*offset, *spare]
        for band, centre in enumerate(centres, 1):
            file.update_tags(band, wavelength=centre, wavelength_units="nm", bbl=int(band != 2))
        file.write(np.moveaxis(stored, 2, 0))
        if "mask" in marking:
            file.write_mask(~hidden)
    cube = read_cube(path)
    assert (cube.wavelengths.tolist(), cube.unit) == (centres.tolist(), "nm")
    assert cube.good_bands.tolist() == [band != 1 for band in range(shape[2])]
    check_strips(rng, path, expected)
    if marking != "mask file":
        check_cuts(rng, path, expected)


@pytest.mark.parametrize("seed", range(48))
def test_a_netcdf_file_gives_what_netcdf4_unpacks(tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "cube é.nc"
    version = ["NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET"][seed % 4]
    lengths = dict(zip(("y", "x", "wavelength"), rng.integers(3, 12, 3), strict=True))
    order = [str(name) for name in rng.permutation(list(lengths))]
    kind = rng.choice(["i2", "i4", "f4", "f8", *(["u2", "u4", "i8"] * (version == "NETCDF4"))])
    with netCDF4.Dataset(path, "w", format=version) as file:
        for name in order:
            grows = name == order[0] and rng.random() < 0.3
            file.createDimension(name, None if grows else lengths[name])
        centres = file.createVariable("wavelength", "f8", ["wavelength"])
        centres[:], centres.units = 8 + np.arange(lengths["wavelength"]) / 4, "µm"
        group = file.createGroup("data") if version == "NETCDF4" else file
        fill, zlib = [None, 9999][rng.integers(2)], bool(rng.integers(2))
        variable = group.createVariable("r", kind, order, fill_value=fill, zlib=zlib)
        if rng.random() < 0.6:
            variable.scale_factor, variable.add_offset = 0.25, -3.0
        if rng.random() < 0.3:
            variable.valid_range = np.array([5, 90], kind)
        if rng.random() < 0.3:
            variable.missing_value = np.array(40, kind)
        values = rng.integers(0, 100, [lengths[name] for name in order])
        variable[:] = np.ma.masked_where(rng.random(values.shape) < 0.1, values)
        unpacked = variable[:].astype(float).filled(np.nan)
    expected = unpacked.transpose([order.index(name) for name in lengths])
    cube = read_cube(path)
    assert (cube.wavelengths[1], cube.unit) == (8.25, "um")
    check_strips(rng, path, expected)
    check_cuts(rng, path, expected)


@pytest.mark.filterwarnings("ignore:WARNING")
@pytest.mark.parametrize(
    ("kind", "stored", "attributes", "right"),
    [
        ("f4", 1e20, {"missing_value": np.float64(1e20)}, np.nan),
        ("i2", 5000, {"scale_factor": 1e-4, "valid_range": np.array([0.0, 1.0])}, 0.5),
        ("i2", -32767, {"_Unsigned": "true"}, 32769),
        ("u1", 255, {}, 255),
    ],
)
def test_netcdf_attributes_mean_what_their_writers_meant(tmp_path, kind, stored, attributes, right):
    with netCDF4.Dataset(tmp_path / "cube.nc", "w") as file:
        for name in ("y", "x", "band"):
            file.createDimension(name, 2)
        variable = file.createVariable("r", kind, ("y", "x", "band"))
        variable[:] = stored
        variable.setncatts(attributes)
    assert_allclose(read_cube(tmp_path / "cube.nc").data, right)


def test_the_fourth_of_four_bands_stays_although_writers_call_it_alpha(tmp_path, plain):
    write_tiff(tmp_path / "gdal.tif", plain.astype("u1")).close()
    tifffile.imwrite(tmp_path / "other.tif", plain.astype("u2"), photometric="rgb")
    for name in ("gdal.tif", "other.tif"):
        assert_array_equal(read_cube(tmp_path / name).data, plain)


def test_lerc_keeps_its_missing_values(tmp_path, plain):
    cube = np.where(plain % 7, plain, np.nan).astype("f4")
    write_tiff(tmp_path / "cube.tif", cube, compress="lerc", interleave="band").close()
    assert_array_equal(read_cube(tmp_path / "cube.tif").data, cube)


def test_a_tag_that_is_merely_named_scale_scales_nothing(tmp_path, plain):
    with write_tiff(tmp_path / "cube.tif", plain) as file:
        file.update_tags(1, scale=10000, offset=3)
    assert_array_equal(read_cube(tmp_path / "cube.tif").data, plain)


@pytest.mark.parametrize("compression", ["zlib", "lzw", "png", "jpeg2000"])
@pytest.mark.parametrize("photometric", ["minisblack", "separated"])
def test_pages_of_any_compression_and_colour_keep_their_values(
    tmp_path, plain, compression, photometric
):
    stored = plain if photometric == "separated" else np.moveaxis(plain, 2, 0)
    options = {"compression": compression, "photometric": photometric, "metadata": None}
    tifffile.imwrite(tmp_path / "cube.tif", stored.astype("u1"), **options)
    check_strips(np.random.default_rng(0), tmp_path / "cube.tif", plain)


@pytest.mark.parametrize("compression", ["png", "jpeg2000", "jpegxl"])
def test_a_geotiff_in_a_codec_that_gdal_lacks_reads_as_any_other(tmp_path, plain, compression):
    stored, place = plain[..., :3].astype("u2"), rasterio.Affine(2, 0, 5e5, 0, -2, 4e6)
    with write_tiff(tmp_path / "a.tif", stored, nodata=8, transform=place, crs=32616) as file:
        file.scales, file.descriptions = (1, 2, 3), ("450 nm", "550 nm", "650 nm")
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        tags = [tag.astuple() for tag in file.pages[0].tags if tag.code > 33000]
    tifffile.imwrite(
        tmp_path / "b.tif", stored, photometric="rgb", compression=compression, extratags=tags
    )
    (usual,), (cube,) = (open_cubes(tmp_path / name) for name in ("a.tif", "b.tif"))
    assert_array_equal(cube.read(), np.where(stored == 8, np.nan, stored * [1, 2, 3]))
    assert (cube.wavelengths.tolist(), cube.files) == ([450, 550, 650], (tmp_path / "b.tif",))
    assert cube.georeference == usual.georeference is not None


VRT = '<VRTDataset rasterXSize="5" rasterYSize="6"></VRTDataset>'
OVERVIEW = '<PAMDataset><Metadata><MDI key="OVERVIEW_FILE">b.tif</MDI></Metadata></PAMDataset>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cube.tif", VRT),
        ("cube.tif.msk", VRT),
        ("cube.tif.OVR", VRT),
        ("cube.tif.aux.xml", OVERVIEW),
    ],
)
def test_a_file_that_points_at_others_is_refused(tmp_path, save, plain, name, content):
    write_tiff(tmp_path / "cube.tif", plain).close()
    save(content, name)
    with pytest.raises(InputError, match="at other files"):
        read_cube(tmp_path / "cube.tif")
