"""`svmbands inspect`: how a file will be read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from svmbands.cli.drawn import feature_facts, features_in, features_look, with_features
from svmbands.core.bands import Bands
from svmbands.core.file_preview import FilePreview
from svmbands.core.provenance import SIMULATED_MARK, PassedOver, by_reason
from svmbands.errors import InputError
from svmbands.files.images import as_image
from svmbands.files.outliers import outlier_notices, screen_table
from svmbands.files.refs import bands_of
from svmbands.io.cube import CubeFile, open_cubes
from svmbands.io.folders import files_in
from svmbands.io.formats.registry import likely_contents
from svmbands.io.joining import SeveralTables
from svmbands.io.labels import read_labels
from svmbands.io.limits import listing
from svmbands.io.metadata.containers import SeveralArrays
from svmbands.io.spectrum import read_spectrum
from svmbands.io.stored.spectrum import NoSingleSpectrum
from svmbands.io.table import has_band_headings, holds_table, read_table
from svmbands.preprocess.quality import has_data, live_bands

_FEWEST_UNLABELLED = 5  # bands; fewer columns of mere numbers are likelier a reference spectrum
_PICTURE_SIDE = 400  # pixels
_MAX_PLOTTED = 12  # files; more would not be legible in one figure


class Inspection(NamedTuple):
    """How one file is read."""

    facts: list[tuple[str, str]]
    look: Callable[
        [], FilePreview
    ]  # what `--plot` draws; it may take another pass through the file


def describe(path: Path, settings: dict[str, Any]) -> str:
    """Return the lines that say how this file will be read."""
    facts = _inspection(path, settings).facts
    return "\n".join([str(path), *(f"  {key:<10} {value}" for key, value in facts)])


def _inspection(path: Path, settings: dict[str, Any]) -> Inspection:
    """Return how a file is read, trying each kind of content that it may have.

    If none fits, the error of the likeliest kind is raised.
    """
    kinds = {
        "raster": [_cube, _labels, _spectrum],
        "table": [_table, _spectrum],
        "spectrum": [_spectrum, _table],
    }
    if features := features_in(path, settings.get("dataset")):
        return Inspection(feature_facts(features), lambda: features_look(features))
    likeliest = likely_contents(path)[0]
    if likeliest == "raster" and holds_table(path):
        kinds[likeliest] = [_table] if path.is_dir() else [_table, *kinds[likeliest]]
    elif likely_contents(path) == ["spectrum", "table"] and has_band_headings(path):
        likeliest = "table"  # tried first, since a table would also pass for spectra in columns
    errors = list[InputError]()
    for kind in kinds[likeliest]:
        try:
            return kind(path, settings)
        except InputError as error:
            # Reading it as another kind would hide that the file holds several arrays or tables.
            if isinstance(error, SeveralArrays | SeveralTables) and not errors:
                raise
            errors.append(error)
    raise errors[0]


def plot_files(paths: Sequence[Path], settings: dict[str, Any], target: Path) -> None:
    """Draw each file into one new figure. Features go over the cube that is named before them."""
    from svmbands.report.figures.quick_look import quick_look
    from svmbands.report.figures.style import save_figure

    if target.suffix.lower() not in (".png", ".pdf"):
        raise InputError(f"--plot {target}: name a .png or .pdf file.")
    if target.exists():
        raise InputError(f"--plot {target} exists, and will not be overwritten. Name a new file.")
    if len(paths) > _MAX_PLOTTED:
        raise InputError(f"--plot draws {_MAX_PLOTTED} files at most. Name fewer.")
    drawn = {path: features_in(path, settings.get("dataset")) for path in paths}
    looks = {path: _inspection(path, settings).look() for path in paths}
    cubes = [path for path, look in looks.items() if look.picture is not None and look.bands]
    for path, features in drawn.items():
        if features and cubes:
            earlier = [each for each in cubes if paths.index(each) < paths.index(path)]
            cube = (earlier or cubes[:1])[-1]
            looks[cube] = with_features(looks[cube], features, open_cubes(cube, **settings)[0])
            del looks[path]
    save_figure(quick_look(list(looks.values())), target)


def _passed_over(passed_over: list[PassedOver]) -> list[tuple[str, str]]:
    return [
        ("not read", f"{listing(names)}: {why}") for why, names in by_reason(passed_over).items()
    ]


def _cube_look(cube: CubeFile) -> FilePreview:
    image = as_image(cube, np.arange(cube.shape[2]))
    step = max(image.step, 1 + max(cube.shape[:2]) // _PICTURE_SIDE)
    view = image.view(step)
    return FilePreview(
        name=cube.path.name,
        picture=np.ma.masked_invalid(view).mean(axis=2).filled(np.nan),
        step=step,
        spectra=view.reshape(-1, view.shape[2]),
        bands=bands_of(cube),
        simulated=SIMULATED_MARK in cube.description,
    )


def _cube(path: Path, settings: dict[str, Any]) -> Inspection:
    cube, *later = open_cubes(path, **settings)
    if cube.shape[2] == 1 and cube.dtype.kind in "iub":
        return _labels(path, settings)
    rows, columns, n_bands = cube.shape
    steps = f", {len(later) + 1} time steps" if later else ""
    facts = [
        ("format", f"{cube.format} cube, in {listing(file.name for file in cube.files)}"),
        ("shape", f"{rows} rows × {columns} columns × {n_bands} bands{steps}"),
        ("type", cube.dtype.name),
        ("bands", bands_of(cube).span()),
        ("unit", cube.unit or "not given"),
        *_contents(cube),
    ]
    if path.is_dir():
        others = (each.name for each in files_in(path) if each not in cube.files)
        facts += _passed_over([PassedOver(name, "it is no band") for name in others])
    if SIMULATED_MARK in cube.description:
        facts.append(("origin", "simulated"))
    notes = [*cube.notes, *(notice.message for notice in outlier_notices(cube))]
    return Inspection(facts + [("warning", note) for note in notes], lambda: _cube_look(cube))


def _contents(cube: CubeFile) -> list[tuple[str, str]]:
    image = as_image(cube, np.arange(cube.shape[2]))
    view = image.view().reshape(-1, cube.shape[2])
    live = live_bands(view) & (True if cube.good_bands is None else cube.good_bands)
    if not live.any():  # one pixel, or one colour
        live = np.asarray(np.isfinite(view).any(axis=0))
    valid = has_data(view[:, live]) if live.any() else np.zeros(len(view), dtype=bool)
    values = view[valid][:, live]
    sampled = ", in a sample" if image.step > 1 else ""
    return [
        ("bad bands", ", ".join(str(band + 1) for band in np.flatnonzero(~live)) or "none"),
        ("no data", f"{100 * (1 - valid.mean()):.1f} % of pixels{sampled}"),
        ("values", f"{values.min():.6g} to {values.max():.6g}{sampled}" if values.size else "none"),
    ]


def _labels(path: Path, settings: dict[str, Any]) -> Inspection:
    image = read_labels(path, dataset=settings["dataset"])
    values, counts = np.unique(image.values, return_counts=True)
    rows, columns = image.values.shape
    facts = [("format", "labels or mask"), ("shape", f"{rows} rows × {columns} columns")]
    for value, count in zip(values[:70].tolist(), counts, strict=False):
        facts.append((f"label {value}", f"{count:,} pixels {image.names.get(value, '')}".strip()))
    step = 1 + max(rows, columns) // _PICTURE_SIDE
    return Inspection(facts, lambda: FilePreview(path.name, image.values[::step, ::step], step))


def _spectrum(path: Path, settings: dict[str, Any]) -> Inspection:
    try:
        spectrum, several = read_spectrum(path), []
    except NoSingleSpectrum as error:
        spectrum = read_spectrum(path, block=1)
        # Detectors may overlap, but a column in no order is likelier that of a faulty table.
        if abs(np.sign(np.diff(spectrum.wavelengths)).mean()) < 0.6:
            raise
        several = [("spectra", str(error).removeprefix(f"{path} holds "))]
    points = Bands(len(spectrum.values), spectrum.wavelengths, spectrum.unit)
    facts = [
        ("format", f"reference spectrum ({spectrum.quantity or 'quantity not given'})"),
        ("points", points.span().replace("bands", "points")),
        ("unit", spectrum.unit or "not given"),
        *several,
    ]
    return Inspection(
        facts, lambda: FilePreview(path.name, spectra=spectrum.values[None], bands=points)
    )


def _table(path: Path, settings: dict[str, Any]) -> Inspection:
    datasets = [settings["dataset"]] if settings.get("dataset") else []
    table = read_table(path, unit=settings["unit"], datasets=datasets)
    table, outliers = screen_table(table, str(path))
    headings = enumerate(table.others.header.cells)
    columns = {name: table.others.cells(place) for place, name in headings if name}
    if not columns and len(table.wavelengths) < _FEWEST_UNLABELLED:
        raise InputError(f"{path} has no column with a class in every row. Add one.")
    facts = [
        ("format", "table"),
        ("shape", f"{len(table.spectra)} spectra"),
        ("bands", table.bands.span()),
        ("unit", table.unit or "not given"),
        ("no data", f"{100 * (1 - has_data(table.spectra).mean()):.1f} % of spectra"),
        *(("column", f"{name}: {len(set(v))} different values") for name, v in columns.items()),
        *(("column", "one without a heading") for each in table.others.header.cells if not each),
        *_passed_over(table.passed_over),
        *(("warning", notice.message) for notice in table.notices + outliers),
    ]
    if table.is_in_columns:
        points = table.bands.span().replace("bands", "points")
        facts.insert(1, ("layout", f"in columns of {points}; as a reference, 'block' picks one"))
    look = FilePreview(
        path.name, spectra=table.spectra, bands=table.bands, simulated=table.simulated
    )
    return Inspection(facts, lambda: look)
