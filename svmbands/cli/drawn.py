"""What `inspect` and `init` make of drawn labels. shapely is imported only once there are some."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from svmbands.cli.guess.targets import filled_columns, is_quantity, possible_targets
from svmbands.core.arrays import Floats
from svmbands.core.file_preview import FilePreview
from svmbands.errors import InputError
from svmbands.io.cube import CubeFile
from svmbands.io.drawn.read import TABLE_SUFFIXES, holds_shapes, read_features
from svmbands.io.limits import listing
from svmbands.io.table import has_band_headings

if TYPE_CHECKING:
    from svmbands.io.drawn.features import Features, Geometries


def features_in(path: Path, layer: str | None) -> "Features | None":
    """Return the features of a file of shapes, or of a table that has coordinates and no bands."""
    if holds_shapes(path):
        return read_features(path, layer)
    if path.suffix.lower() in TABLE_SUFFIXES:
        with suppress(InputError):
            return None if has_band_headings(path) else read_features(path)
    return None


def label_columns(features: "Features") -> dict[str, bool]:
    """Return the columns that could label the features, and whether each is a quantity."""
    columns = filled_columns(features.attributes)
    varied = [name for name, cells in columns.items() if len(set(cells)) > 1]
    return {name: is_quantity(columns[name]) for name in possible_targets(columns) or varied}


def lay_on_cube(features: "Features", cube: CubeFile) -> "Geometries":
    """Return the shapes in the cube's pixels, or refuse features that do not lie on it."""
    from svmbands.io.drawn.placing import in_pixels

    return in_pixels(features, cube)[0]


def feature_facts(features: "Features") -> list[tuple[str, str]]:
    """Return the lines that `inspect` prints."""
    from svmbands.io.drawn.placing import span

    kinds = Counter(each.geom_type if each else "without a shape" for each in features.geometries)
    sheet = features.attributes
    columns = ((name, sheet.cells(place)) for place, name in enumerate(sheet.header.cells))
    return [
        ("format", f"drawn labels ({features.format})"),
        ("features", listing(f"{count:,} {kind}" for kind, count in kinds.items())),
        ("extent", span(features)),
        *(("column", f"{name}: {len(set(cells))} different values") for name, cells in columns),
        *(("warning", note) for note in features.notes),
    ]


def features_look(features: "Features") -> FilePreview:
    """Return the features alone, in their own coordinates."""
    return FilePreview(features.path.name, outlines=_outlines(features, features.geometries, 0))


def with_features(look: FilePreview, features: "Features", cube: CubeFile) -> FilePreview:
    """Return a cube's look with the features over it."""
    # A picture's axes count from the middle of the first pixel.
    outlines = _outlines(features, lay_on_cube(features, cube), -0.5)
    joined = {name: look.outlines.get(name, []) + shapes for name, shapes in outlines.items()}
    return replace(look, outlines=look.outlines | joined)


def _outlines(features: "Features", shapes: "Geometries", shift: float) -> dict[str, list[Floats]]:
    """Return the points of each ring, line and point, by the likeliest column of classes."""
    import shapely

    heading = next((name for name, is_value in label_columns(features).items() if not is_value), "")
    names = features.attributes.column("column", heading) if heading else [""] * len(shapes)
    is_area = shapely.get_dimensions(shapes) == 2
    edges = shapes.copy()
    edges[is_area] = shapely.boundary(shapes[is_area])
    outlines = defaultdict(list)
    for part, feature in zip(*shapely.get_parts(edges, return_index=True), strict=True):
        outlines[names[feature] or features.path.name].append(shapely.get_coordinates(part) + shift)
    return dict(sorted(outlines.items()))
