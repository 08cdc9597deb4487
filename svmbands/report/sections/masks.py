"""The specimens: their contact sheet, and the decision on each."""

from pathlib import PurePath

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from svmbands.analysis.dataset_summary import DatasetSummary
from svmbands.analysis.results import SharedResult
from svmbands.core.arrays import Floats
from svmbands.core.provenance import MaskPreview
from svmbands.report.colours import colour, shorten
from svmbands.report.figures.font import legible
from svmbands.report.figures.style import WIDTH, class_name, new_figure, styled
from svmbands.report.section import Drawings, Section
from svmbands.report.tables import marked_csv

_TILE, _MARGIN, _CAPTION = 96, 6, 20  # pixels of the mosaic
_FEWEST_ACROSS, _MOST_ACROSS = 6, 12  # tiles; with more, their names could not be read
_MOST_TILES = 600  # this many fill a metre of the page
_TINT = 0.4  # of the class's colour in a masked pixel; the specimen still shows through


class MasksSection(Section):
    """The section that shows which pixels of each cube were taken as its specimen."""

    name = "masks"
    title = "The specimens and their masks"

    def is_present(self) -> bool:
        """Return whether the study has specimens with masks."""
        return bool(self.data.provenance.mask_previews)

    def tables(self) -> dict[str, str]:
        """Return the table of verdicts on the specimens, if there are classes and shared bands."""
        if not (self.data.has_classes and self.results.has("shared")):
            return {}
        return {"specimens": specimens_table(self.data, self.results.shared)}

    def figures(self) -> Drawings:
        """Return the drawing of the contact sheet."""
        return {"masks": lambda: masks_figure(self.data)}


def specimens_table(data: DatasetSummary, shared: SharedResult) -> str:
    """Return a row for each specimen, with the verdicts of models that were not trained on it."""
    tested = shared.outcome.by_specimen()
    files, folds = tested.places[:, 0].tolist(), tested.places[:, -1].tolist()

    def verdicts(model: str) -> dict[int, str]:
        names = (data.classes[label] for label in tested.predicted[model])
        return dict(zip(files, names, strict=True))

    best_full, sensor = verdicts("best_full"), verdicts("sensor")
    fold = dict(zip(files, folds, strict=True)) if data.folds else {}
    origin = data.provenance
    rows = [
        [
            file.name,
            data.classes[preview.label],
            file.pixels,
            file.no_data_pixels,
            number in sensor and not data.folds,
            best_full.get(number, ""),
            sensor.get(number, ""),
            fold.get(number, ""),
        ]
        for number, (file, preview) in enumerate(
            zip(origin.files, origin.mask_previews, strict=True)
        )
    ]
    return marked_csv(data, "cube class pixels no_data_pixels is_test best_full sensor fold", rows)


@styled
def masks_figure(data: DatasetSummary) -> Figure:
    """Return a contact sheet of the specimens, with each mask tinted in its class's colour.

    If there are too many, it shows those whose masks are of the most unusual size.
    """
    mask_previews = data.provenance.mask_previews
    shown = _most_unusual(data.provenance.mask_previews)
    across = int(np.clip(np.ceil(np.sqrt(len(shown))), _FEWEST_ACROSS, _MOST_ACROSS))
    wide = _TILE + _MARGIN
    high = _TILE + _CAPTION
    down = -(-len(shown) // across)
    height = WIDTH * down * high / (across * wide) + 0.7 + 0.18 * (len(data.classes) // 4)
    figure = new_figure(height, data.note)
    mosaic = np.full((down * high, across * wide, 3), 255, dtype=np.uint8)
    axes = figure.subplots()
    names = _short_names([file.name for file in data.provenance.files])
    for place, file in enumerate(shown):
        top = place // across * high
        left = place % across * wide
        tile = _tile(mask_previews[file])
        mosaic[top : top + tile.shape[0], left : left + tile.shape[1]] = (255 * tile).round()
        name = legible(shorten(names[file], 20))
        size = min(6.0, 46 / across)
        axes.text(left, top + tile.shape[0] + 2, name, size=size, va="top", in_layout=False)
    # Row by row, since Matplotlib needs a gigabyte to draw a long sheet at once.
    for top in range(0, len(mosaic), high):
        extent = 0, across * wide, top + high, top
        axes.imshow(mosaic[top : top + high], extent=extent, interpolation="none")
    axes.set_ylim(len(mosaic), 0)
    axes.set_axis_off()
    if len(shown) < len(mask_previews):
        axes.set_title(f"The {len(shown)} specimens of most unusual size")
    patches = [Patch(color=colour(label)) for label in range(len(data.classes))]
    labels = [class_name(data, label) for label in range(len(data.classes))]
    figure.legend(patches, labels, loc="outside lower center", ncols=4)
    return figure


def _most_unusual(mask_previews: list[MaskPreview]) -> list[int]:
    shares = np.log([preview.mask.mean() + 1e-3 for preview in mask_previews])
    order = np.argsort(-np.abs(shares - np.median(shares)), kind="stable")
    return sorted(order[:_MOST_TILES].tolist())


def _short_names(names: list[str]) -> list[str]:
    """Return the files' stems, with their folders if the stems do not tell them all apart."""
    stems = [PurePath(name).stem for name in names]
    if len(set(stems)) == len(stems):
        return stems
    return [f"{PurePath(name).parent.name}/{stem}" for name, stem in zip(names, stems, strict=True)]


def _tile(preview: MaskPreview) -> Floats:
    longest = max(preview.mask.shape)
    rows, columns = (
        np.arange(max(1, side * _TILE // longest)) * longest // _TILE for side in preview.mask.shape
    )
    grey = preview.grey[np.ix_(rows, columns)]
    mask = preview.mask[np.ix_(rows, columns)]
    padded = np.pad(mask, 1)
    tint = np.array(to_rgb(colour(preview.label)))
    inside = mask & padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    share = np.where(inside, _TINT, mask)[..., None]
    return np.asarray((1 - share) * (0.1 + 0.8 * grey[..., None] / 255) + share * tint)
