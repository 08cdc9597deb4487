"""A scene's labels, beside the stored model's map of it."""

from svmbands.report.figures.images import scene_figure
from svmbands.report.section import Drawings, Section


class SceneMapSection(Section):
    name = "scene_map"
    title = "The scene's map"

    def is_present(self) -> bool:
        return self.results.has("scene")

    def figures(self) -> Drawings:
        return {"map": lambda: scene_figure(self.data, self.results.load("scene")[0])}
