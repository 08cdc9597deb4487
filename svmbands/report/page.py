"""report.html: one file, with its figures inside."""

import base64
import io
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from re import fullmatch

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from svmbands.analysis.dataset import DatasetSummary
from svmbands.core.arrays import Tree
from svmbands.core.bands import unit_symbol
from svmbands.core.names import figure_stem, rounded, safe_ids
from svmbands.report.look import colour
from svmbands.report.section import Section
from svmbands.report.stored import (
    KIND_TITLES,
    MODEL_TITLES,
    Stored,
    titled_sets,
)

_FEW_PAIRS = 6  # these are shown open, and in full colour


def render_page(
    data: DatasetSummary, sections: list[Section], summary: Tree, figures: list[str], threads: int
) -> str:
    files = {Path(file).name: Path(file) for file in figures}
    ids = dict(zip(data.classes, safe_ids(data.classes), strict=True))
    many = len(summary["pairs"]) > _FEW_PAIRS
    names = [name for name in files if many and fullmatch(r"(weights|spectra)_.*\.png", name)]
    with ThreadPoolExecutor(threads) as pool:
        shrunk = dict(zip(names, pool.map(_with_palette, [files[n] for n in names]), strict=True))

    def picture(name: str, *classes: str) -> str:
        file = figure_stem(name, [ids[each] for each in classes]) + ".png"
        content = shrunk.get(file) or files[file].read_bytes()
        return "data:image/png;base64," + base64.b64encode(content).decode()

    warnings = defaultdict(list)
    for warning in summary["warnings"]:
        warnings[warning["code"]].append(warning["message"])
    environment = Environment(
        loader=PackageLoader("svmbands.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = lambda share: f"{100 * share:z.1f}"
    environment.filters["points"] = lambda share: f"{100 * share:+z.1f}"
    environment.filters["rounded"] = rounded
    context = {key: value for each in sections for key, value in each.context(summary).items()}
    return environment.get_template("page.html").render(
        summary | context,
        sections=sections,
        lead=next(section for section in sections if section.has_lead),
        warnings=warnings,
        stored=Stored.of(summary),
        sets=titled_sets(summary),
        picture=picture,
        titles=MODEL_TITLES,
        kinds=KIND_TITLES,
        few_pairs=not many,
        colour=colour,
        unit=unit_symbol(data.bands.unit),
    )


def _with_palette(png: Path) -> bytes:
    """A third of the size, which keeps a page with hundreds of line drawings fit to send."""
    buffer = io.BytesIO()
    with Image.open(png) as image:
        image.convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(buffer, "png")
    return buffer.getvalue()
