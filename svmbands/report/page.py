"""report.html: one file, with its figures inside."""

import base64
import operator
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache

from svmbands.core.arrays import Tree
from svmbands.core.names import figure_stem, rounded, safe_ids
from svmbands.core.steps import input_words
from svmbands.report.answer.calibration import pls_input
from svmbands.report.answer.number_text import Axis, counted_noun, listed, percent
from svmbands.report.answer.wording import wording_of
from svmbands.report.colours import colour
from svmbands.report.section import Section
from svmbands.report.several_keys import has_several
from svmbands.report.stored import MODEL_TITLES, StoredSet, titled_sets

_FEW_PAIRS = 3  # up to this many pairs are shown unfolded


class _Compiled(BytecodeCache):
    """A cache of compiled templates, so that each quantity's part need not compile them again."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _Compiled()


def render_page(
    sections: list[Section], summary: Tree, figures: list[str], tables: list[str]
) -> str:
    """Return the whole page, with the PNG files among `figures` inside it."""
    shown = [section for section in sections if section.is_shown]
    return _rendered(sections, shown, summary, figures, tables, is_part=False)


def render_part(sections: list[Section], names: Sequence[str], summary: Tree) -> str:
    """Return the named sections of one of several quantities, without their figures."""
    shown = [section for name in names for section in sections if section.name == name]
    return _rendered(sections, shown, summary, [], [], is_part=True)


def _rendered(
    sections: list[Section],
    shown: list[Section],
    summary: Tree,
    figures: list[str],
    tables: list[str],
    *,
    is_part: bool,
) -> str:
    files = {Path(file).stem: Path(file) for file in figures if file.endswith(".png")}
    classes = list(summary.get("classes", ()))
    ids = dict(zip(classes, safe_ids(classes), strict=True))

    def picture(stem: str) -> str:
        return "data:image/png;base64," + base64.b64encode(files[stem].read_bytes()).decode()

    words = wording_of(summary)
    has_one_model = "shared" in summary and not has_several(summary)
    has_one_model &= summary["target"] != "spectrum"
    environment = Environment(
        loader=PackageLoader("svmbands.report"),
        autoescape=True,
        undefined=StrictUndefined,
        bytecode_cache=_COMPILED,
    )
    environment.filters["percent"] = percent
    environment.filters["figure"] = words.number
    environment.filters["cost"] = words.cost
    environment.filters["rounded"] = rounded
    environment.filters["counted"] = counted_noun
    environment.filters["listed"] = listed
    environment.filters["input"] = input_words
    environment.filters["pls_input"] = pls_input
    environment.filters["setting"] = lambda value: f"{float(f'{value:.2g}'):g}"
    environment.tests["holding"] = operator.contains
    context = {key: value for each in sections for key, value in each.context(summary).items()}
    return environment.get_template("macros.html").render(
        summary | context,
        sections=shown,
        is_part=is_part,
        sets=titled_sets(summary),
        axis=Axis(summary),
        stem=lambda name, classes: figure_stem(name, [ids[each] for each in classes]),
        picture=picture,
        table_files=[Path(file).name for file in tables],
        titles=MODEL_TITLES,
        summary=summary,
        words=words,
        stored=StoredSet.of(summary) if has_one_model else None,
        few_pairs=len(summary["pairs"]) <= _FEW_PAIRS,
        colour=colour,
    )
