"""A frame of each release, before and after background removal."""

from functools import partial

from svmbands.core.arrays import Tree
from svmbands.core.names import figure_stem, safe_ids
from svmbands.report.figures.images import plume_figure
from svmbands.report.section import Drawings, Section


class PlumesSection(Section):
    name = "plumes"
    title = "The plumes"

    def is_present(self) -> bool:
        return bool(self.data.provenance.previews)

    def figures(self) -> Drawings:
        data, ids = self.data, safe_ids(self.data.classes)
        drawings: Drawings = {}
        for name, preview in data.provenance.previews.items():
            label = data.classes.index(name)
            drawings[figure_stem("plume", [ids[label]])] = partial(
                plume_figure, data, label, preview
            )
        return drawings

    def context(self, summary: Tree) -> Tree:
        return {"plumes": list(self.data.provenance.previews)}
