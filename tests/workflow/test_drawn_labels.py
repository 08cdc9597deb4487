"""Labels as polygons, points and ENVI's regions, against the label images that GDAL traces."""

import json

import numpy as np
import pyogrio
import pytest
import shapely
from click.testing import CliRunner
from pyproj import CRS, Transformer
from rasterio import Affine
from rasterio.features import shapes

from svmbands import InputError
from svmbands.cli.main import main
from svmbands.io.cube import open_cubes
from svmbands.sources.scene_labels import LabelsRef
from svmbands.study.load import load_study
from tests.studies import dataset_of
from tests.workflow.helpers import HOLD_OUT, run_rules, save_config, save_envi, summary_of

UTM, SIDE = "EPSG:32632", 60
GRID = Affine(10, 0, 500000, 0, -10, 5000000)
MAP_INFO = ["UTM", 1, 1, 500000, 5000000, 10, 10, 32, "North", "WGS-84"]
NAMES = np.array(["", "barley", "maize", "rye"])


def save_cube(folder, labels, seed=0, *, has_grid=True):
    cube = 50 + np.random.default_rng(seed).standard_normal((*labels.shape, 8))
    grid = {"map info": MAP_INFO} if has_grid else {}
    save_envi(
        folder / "cube.hdr", cube + 6 * np.eye(8)[2 * labels], 400 + 50 * np.arange(8), "nm", **grid
    )


def ragged_labels(seed):
    """Fields with steps in their edges, holes, and single pixels."""
    rng = np.random.default_rng(seed)
    labels = np.kron(rng.integers(4, size=(6, 6)), np.ones((10, 10), dtype=int))
    is_changed = rng.random(labels.shape) < 0.03
    labels[is_changed] = rng.integers(4, size=is_changed.sum())
    return labels.astype(np.uint8)


def traced(labels):
    found = list(shapes(labels, labels > 0, transform=GRID))
    return [shapely.geometry.shape(shape) for shape, _ in found], [int(n) for _, n in found]


def place(row, column):
    return 500000 + 10 * column, 5000000 - 10 * row


def box(row, column, height, width):
    return shapely.box(*place(row + height, column), *place(row, column + width))


def point(row, column):
    return shapely.Point(place(row + 0.5, column + 0.5))


def save_features(path, geometries, crs=UTM, layer=None, **columns):
    move = Transformer.from_crs(UTM, crs, always_xy=True).transform
    moved = shapely.transform(geometries, lambda xy: np.column_stack(move(*xy.T)))
    cells = [
        np.array(each, dtype=object if isinstance(each[0], str) else None)
        for each in columns.values()
    ]
    options = {"crs": crs, "geometry_type": "Unknown", "layer": layer}
    pyogrio.raw.write(path, shapely.to_wkb(moved), cells, list(columns), **options)
    return path


def laid(folder, file, column=None, **more):
    ref = LabelsRef(file, str(folder / file), column=column, **more)
    return ref.labels_on(open_cubes(folder / "cube.hdr")[0])


def named(image):
    return np.array(["", *image.names.values()])[image.values]


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", "EPSG:3035"])
@pytest.mark.parametrize("file", ["fields.geojson", "fields.gpkg", "fields.shp"])
def test_polygons_give_the_pixels_that_they_were_traced_from(tmp_path, file, crs):
    labels = ragged_labels(len(file + crs))
    save_cube(tmp_path, labels)
    polygons, codes = traced(labels)
    save_features(tmp_path / file, polygons, crs, crop=NAMES[codes].tolist(), code=codes)
    image = laid(tmp_path, file, "Crop")
    assert (named(image) == NAMES[labels]).all()
    assert not image.notices
    assert (laid(tmp_path, file, "code").values == labels).all()


def test_a_study_of_polygons_has_the_spectra_of_their_image(tmp_path):
    save_cube(tmp_path, labels := ragged_labels(1))
    np.save(tmp_path / "labels.npy", labels)
    polygons, codes = traced(labels)
    save_features(tmp_path / "f.gpkg", polygons, "EPSG:4326", code=codes)
    scene = {"cube": "cube.hdr", "names": {1: "soil", 3: "water"}}
    drawn, image = (
        dataset_of(tmp_path, {"scene": scene | {"labels": file}})[0]
        for file in ("f.gpkg", "labels.npy")
    )
    assert drawn.classes == image.classes == ["soil", "2", "water"]
    assert np.array_equal(drawn.pixels.spectra, image.pixels.spectra)
    assert np.array_equal(drawn.pixels.label, image.pixels.label)


def rois_as_xml(labels):
    def coordinates(ring):
        numbers = " ".join(map(str, shapely.get_coordinates(ring).ravel()))
        return f"<LinearRing><Coordinates>{numbers}</Coordinates></LinearRing>"

    regions = ""
    for code in (1, 2, 3):
        polygons = "".join(
            f"<Polygon><Exterior>{coordinates(each.exterior)}</Exterior>"
            + "".join(f"<Interior>{coordinates(hole)}</Interior>" for hole in each.interiors)
            + "</Polygon>"
            for each in traced(labels * (labels == code))[0]
        )
        system = f"<CoordSysStr>{CRS(UTM).to_wkt('WKT1_ESRI')}</CoordSysStr>"
        regions += (
            f'<Region name="{NAMES[code]}"><GeometryDef>{system}{polygons}</GeometryDef></Region>'
        )
    return f'<?xml version="1.0"?><RegionsOfInterest version="1.1">{regions}</RegionsOfInterest>'


def rois_as_pixels(labels):
    regions = "".join(
        f'<Region name="{NAMES[code]}"><PixelDef><SpatialRef>none</SpatialRef><Coordinates>'
        + " ".join(f"{column} {row}" for row, column in np.argwhere(labels == code))
        + "</Coordinates></PixelDef></Region>"
        for code in (1, 2, 3)
    )
    return f"<RegionsOfInterest>{regions}</RegionsOfInterest>"


def rois_as_text(labels):
    lines = ["; ENVI Output of ROIs (4.8)", f"; File Dimension: {labels.shape[1]} x {len(labels)}"]
    for code in (1, 2, 3):
        lines += [";", f"; ROI name: {NAMES[code]}", f"; ROI npts: {(labels == code).sum()}"]
    lines.append(";   ID     X     Y      B1")
    for code in (1, 2, 3):
        pixels = enumerate(np.argwhere(labels == code) + 1, 1)
        lines += [f"{n:6}{column:6}{row:6}   0.5" for n, (row, column) in pixels] + [""]
    return "\r\n".join(lines)


def points_as_table(heading, cells):
    def table(labels):
        rows = (f"{cells(*at)};{NAMES[labels[*at]]}" for at in np.argwhere(labels).tolist())
        return "\n".join(["Field survey", f"{heading};crop", *rows]).replace(".", ",")

    return table


TO_DEGREES = Transformer.from_crs(UTM, 4326).transform
WRITERS = {
    "map.xml": rois_as_xml,
    "pixels.xml": rois_as_pixels,
    "classic.txt": rois_as_text,
    "pixels.csv": points_as_table("Row;Column", lambda row, column: f"{row};{column}"),
    "metres.csv": points_as_table(
        "Easting (m);Northing (m)", lambda *at: "{};{}".format(*point(*at).coords[0])
    ),
    "degrees.csv": points_as_table(
        "LAT;LON", lambda *at: "{:.7f};{:.7f}".format(*TO_DEGREES(*point(*at).coords[0]))
    ),
}


@pytest.mark.parametrize("file", WRITERS)
def test_regions_and_points_give_their_pixels(tmp_path, file):
    save_cube(tmp_path, labels := ragged_labels(2)[:40])
    (tmp_path / file).write_text(WRITERS[file](labels))
    assert (named(laid(tmp_path, file)) == NAMES[labels]).all()


def test_what_is_left_out_is_counted(tmp_path):
    save_cube(tmp_path, np.zeros((SIDE, SIDE), dtype=int))
    boxes = [
        box(0, 0, 10, 10),
        box(8, 5, 10, 10),
        box(16, 5, 5, 5),
        box(99, 0, 5, 5),
        box(40, 0, 5, 5),
    ]
    save_features(tmp_path / "f.geojson", boxes, crop=["rye", "oat", "Oat", "rye", ""])
    image = laid(tmp_path, "f.geojson")
    assert np.bincount(image.values.ravel())[1:].tolist() == [90 + 15, 90]
    counts = {each.code: each.message.split()[0] for each in image.notices}
    assert counts == {"labels-overlap": "10", "other-grid": "1", "values-missing": "1"}
    assert len(set(image.drawn.groups[image.drawn.shapes[image.values == 1]])) == 1


def sides_by_feature(folder, key, features, cells, **split):
    save_cube(folder, np.zeros((SIDE, SIDE), dtype=int))
    save_features(folder / "f.geojson", features, target=cells)
    data, *_ = dataset_of(folder, {"scene": {"cube": "cube.hdr", key: "f.geojson"}, "split": split})
    places = [point(*at) for at in zip(data.pixels.row, data.pixels.column, strict=True)]
    return [set((data.fold + data.is_test)[shapely.intersects(each, places)]) for each in features]


@pytest.mark.parametrize("split", [{}, {"folds": "none"}])
@pytest.mark.parametrize("key", ["labels", "values"])
def test_a_field_is_never_on_both_sides(tmp_path, key, split):
    """Long strips that touch, and that are wider than a block."""
    strips = [box(2 * n, 0, 2, SIDE) for n in range(30)]
    step = 2 if split else 0.5  # one hold-out of a smooth map would have too few blocks
    cells = [5 + np.sin(n * step) if key == "values" else "ab"[n // 15] for n in range(30)]
    sides = sides_by_feature(tmp_path, key, strips, cells, **split)
    assert all(len(each) <= 1 for each in sides)
    assert len(set.union(*sides)) > 1


@pytest.mark.parametrize("split", [{}, {"folds": "none"}])
@pytest.mark.parametrize("key", ["labels", "values"])
def test_points_that_lie_close_together_stay_together(tmp_path, key, split):
    """Each cluster straddles the corner of a block."""
    corners = [(row, column) for row in (16, 32, 48) for column in (16, 32, 48)]
    steps = [(-2, -2), (-2, 2), (2, -2), (2, 2)]
    points = [
        point(row + down, column + across) for row, column in corners for down, across in steps
    ]
    values = np.random.default_rng(0).uniform(1, 9, 36).tolist()
    cells = values if key == "values" else ["ab"[n // 4 % 2] for n in range(36)]
    sides = sides_by_feature(tmp_path, key, points, cells, **split)
    assert all(len(set.union(*sides[n : n + 4])) == 1 for n in range(0, 36, 4))
    assert len(set.union(*sides)) > 1


def test_fields_that_were_merged_by_class_are_groups_again(tmp_path):
    merged = [shapely.MultiPolygon([box(r, c, 8, 8) for r in (0, 20, 40)]) for c in (0, 30)]
    assert [len(each) for each in sides_by_feature(tmp_path, "labels", merged, ["a", "b"])] == [
        3,
        3,
    ]


@pytest.mark.parametrize(
    ("labels", "has_grid", "message"),
    [
        ({"file": "far.geojson"}, True, "All features of .* lie off .* WGS 84 / UTM zone 32N"),
        ({"file": "f.gpkg", "dataset": "b"}, False, "has no grid"),
        ({"file": "f.gpkg", "dataset": "b", "column": "krop"}, True, "no column 'krop'.*'crop'"),
        ({"file": "f.gpkg", "dataset": "a"}, True, "needs a 'column'.*'crop', 'farm'"),
        ({"file": "f.gpkg"}, True, "has 2 layers. Set 'dataset' to one of: 'a', 'b'"),
        ({"file": "old.roi"}, True, "binary format of ENVI Classic"),
        ({"file": "cut.geojson"}, True, "cannot be read as GeoJSON"),
        ({"file": "plain.csv"}, True, "no coordinates among its columns plot, crop"),
        ({"file": "other.txt"}, True, "drawn on an image of 30 × 60 pixels"),
        (None, True, "'labels: none'"),
    ],
)
def test_labels_that_cannot_be_laid_on_the_cube_are_refused(tmp_path, labels, has_grid, message):
    save_cube(tmp_path, image := ragged_labels(0), has_grid=has_grid)
    boxes, crops = [box(0, 0, 5, 5), box(9, 9, 5, 5)], ["oat", "rye"]
    save_features(tmp_path / "f.gpkg", boxes, layer="a", crop=crops, farm=crops)
    save_features(tmp_path / "f.gpkg", boxes, layer="b", crop=crops)
    save_features(tmp_path / "far.geojson", [box(70, 0, 5, 5), box(0, -9, 5, 5)], crop=crops)
    (tmp_path / "old.roi").write_bytes(bytes(9))
    (tmp_path / "cut.geojson").write_text('{"type": "FeatureCollection", "feat')
    (tmp_path / "plain.csv").write_text("plot,crop\n1,oat\n2,rye\n")
    (tmp_path / "other.txt").write_text(rois_as_text(image[:30]))
    scene = {"cube": "cube.hdr"} | ({"labels": labels} if labels else {})
    with pytest.raises(InputError, match=message):
        load_study(save_config(tmp_path, scene=scene))


def test_geojson_in_metres_without_a_system_is_taken_for_the_cubes(tmp_path):
    save_cube(tmp_path, np.zeros((SIDE, SIDE), dtype=int))
    feature = {
        "type": "Feature",
        "geometry": box(0, 0, 4, 5).__geo_interface__,
        "properties": {"n": 7},
    }
    (tmp_path / "f.json").write_text(
        json.dumps({"type": "FeatureCollection", "features": [feature]})
    )
    image = laid(tmp_path, "f.json")
    assert image.values.sum() == 20
    assert [each.code for each in image.notices] == ["assumed-format"]


def test_init_finds_the_polygons_and_inspect_draws_them_and_the_run_maps_them(tmp_path):
    save_cube(tmp_path, labels := ragged_labels(3))
    polygons, codes = traced(labels)
    file = save_features(
        tmp_path / "fields.shp",
        polygons,
        "EPSG:4326",
        fid=list(range(len(codes))),
        crop=NAMES[codes].tolist(),
    )
    assert "Next: svmbands run" in CliRunner().invoke(main, ["init", str(tmp_path)]).output
    scene = load_study(tmp_path / "config.yaml").settings.scene[0]
    assert (scene.labels.file, scene.labels.column) == ("fields.shp", "crop")

    arguments = ["inspect", tmp_path / "cube.hdr", file, "--plot", tmp_path / "look.png"]
    assert "crop: 3 different values" in CliRunner().invoke(main, list(map(str, arguments))).output
    assert (tmp_path / "look.png").stat().st_size

    config = {"cube": "cube.hdr", "labels": {"file": "fields.shp", "column": "crop"}}
    output = run_rules(tmp_path, scene=config, pairs="none", bands={"shared": 3}, split=HOLD_OUT)
    summary = summary_of(output)
    assert summary["shared"]["kept"] == [3, 5, 7]
    assert {"fields.shp", "fields.dbf", "fields.prj"} <= set(summary["checksums"])
