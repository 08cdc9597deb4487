"""Writing a cube's predicted classes, scores and amounts."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from svmbands.io.cube import CubeFile
from svmbands.io.formats.envi.map_info import map_fields
from svmbands.io.formats.envi.write import write_classification, writing_layers
from svmbands.io.metadata.grid import Grid
from svmbands.report.colours import map_colours
from svmbands.report.csv_text import csv_text
from svmbands.report.maps.picture import map_picture
from svmbands.sensor.heads.base import FoundObject, Layer, MapStrip
from svmbands.sensor.heads.quantity.several import quantity_heads
from svmbands.sensor.model import SensorModel
from svmbands.storage.atomic import atomic_path, write_bytes, write_text
from svmbands.storage.record import Record

_MARK = "Predicted by svmbands"


@dataclass(frozen=True)
class MapFiles:
    """The files in `folder` that hold one cube's maps."""

    folder: Path
    cube: CubeFile
    model: SensorModel

    @cached_property
    def record(self) -> Record:
        """Return the record of the files written for this cube, whose stem names any frame."""
        step = "" if self.cube.frame is None else f"_{self.cube.frame + 1}"
        return Record(self.folder, f"{self.cube.path.stem}{step}", self.cube.files[0])

    def header(self, kind: str) -> Path:
        """Return the path of the ENVI header for one kind of map, such as "classes"."""
        return self.folder / f"{self.record.stem}_{kind}.hdr"

    @property
    def paths(self) -> list[Path]:
        """Return every file that is written: the maps, the picture and any table of objects."""
        suffixes = [".hdr", ".img"]
        if self.needs_geotiff:
            suffixes.append(".tif")
        headers = list(map(self.header, ("classes", *self.layers)))
        files = [header.with_suffix(suffix) for header in headers for suffix in suffixes]
        files.append(self._picture)
        if self.model.head.finds_objects:
            files.append(self._objects)
        return files

    @property
    def _picture(self) -> Path:
        return self.header("values" if "values" in self.layers else "classes").with_suffix(".png")

    @property
    def _objects(self) -> Path:
        return self.header("objects").with_suffix(".csv")

    @cached_property
    def map_info(self) -> dict[str, str]:
        """Return the ENVI header fields for the cube's georeference, if ENVI can state it."""
        return map_fields(self.cube.georeference)

    @property
    def needs_geotiff(self) -> bool:
        """Return whether the cube has a grid that no ENVI header can state."""
        return bool(self.cube.georeference) and not self.map_info

    @property
    def layers(self) -> dict[str, Layer]:
        """Return the model's layers that get a file of their own, beside the classes."""
        return {kind: each for kind, each in self.model.head.layers.items() if each.is_written}

    def passing(self, strips: Iterator[MapStrip]) -> Iterator[MapStrip]:
        """Yield the same strips, and write each one's layers to their files on the way."""
        # Most input errors are raised by the first strip, and should leave no folder behind.
        first = next(strips)
        self.record.begin(self.paths)
        with ExitStack() as stack:
            writers = {
                kind: stack.enter_context(
                    writing_layers(
                        self.header(kind),
                        self.cube.shape[:2],
                        names=layer.names,
                        map_info=self.map_info,
                        description=self._description(layer.note),
                    )
                )
                for kind, layer in self.layers.items()
            }
            for strip in chain([first], strips):
                for kind, write in writers.items():
                    write(strip.layers[kind])
                yield strip

    def write_classes(self, whole: MapStrip, objects: list[FoundObject]) -> None:
        """Write the class map, its picture, and any table of objects or GeoTIFF copies.

        Call it after `passing` has written the layers, since it records all the files as finished.
        """
        classes, names = whole.classes, self.model.head.legend
        present = whole.layers.get("present", np.zeros((*classes.shape, 0), dtype=bool))
        shades = map_colours(len(names) - 1, self.model.head.has_unknown)
        colours = (255 * shades).round().astype(int).tolist()
        write_classification(
            self.header("classes"),
            classes,
            names=names,
            colours=[(0, 0, 0), *((red, green, blue) for red, green, blue in colours[1:])],
            map_info=self.map_info,
            description=self._description(),
        )
        title, simulated = self.cube.path.name, self.model.simulated
        if "values" in whole.layers:
            from svmbands.report.figures.quantity import values_picture  # which loads matplotlib

            values, outside = whole.layers["values"], whole.layers["outside"]
            headings = self.layers["values"].names
            values_picture(self._picture, values, outside, headings, title, simulated)
        else:
            write_bytes(
                self._picture, map_picture(classes, present, names, shades, title, simulated)
            )
        if self.model.head.finds_objects:
            write_text(self._objects, self._objects_table(objects))
        if self.needs_geotiff:
            self._copy_as_geotiffs()
        self.record.finish(self.paths)

    def _objects_table(self, objects: list[FoundObject]) -> str:
        names = list(quantity_heads(self.model.head))
        keys = ["value", "low", "high"] if names else ["probability"]
        figure_columns = (
            [f"{key}_{name}" for name in names for key in keys] if len(names) > 1 else keys
        )
        rows: list[list[object]] = [["row", "column", "area", "name", *figure_columns, "simulated"]]
        for each in objects:
            values = [getattr(each, key) for key in keys]
            if each.quantities:
                values = list(chain(*each.quantities.values()))
            figures = [float(f"{figure:.6g}") for figure in values]
            place = [round(each.row, 1), round(each.column, 1), each.area]
            rows.append([*place, each.name, *figures, self.model.simulated])
        return csv_text(rows)

    def _copy_as_geotiffs(self) -> None:
        from svmbands.io.stored.gdal import copy_as_geotiff

        assert isinstance(self.cube.georeference, Grid)
        for header in map(self.header, ("classes", *self.layers)):
            with atomic_path(header.with_suffix(".tif")) as scratch:
                copy_as_geotiff(header.with_suffix(".img"), scratch, self.cube.georeference, _MARK)

    def _description(self, note: str = "") -> str:
        text = _MARK + (" with a model trained on simulated data" if self.model.simulated else "")
        return f"{text}; {note}" if note else text
