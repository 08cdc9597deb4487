"""Writing a simulated release as ordinary ENVI files."""

import logging

from svmbands.core.layout import Layout
from svmbands.io.envi_write import write_cube
from svmbands.simulate.gases import SIMULATED_MARK
from svmbands.simulate.radiance import BAND_CENTRES_CM1
from svmbands.simulate.release import release_frames
from svmbands.stages.tasks import SimulateTask

_log = logging.getLogger(__name__)


def simulate(task: SimulateTask, layout: Layout) -> None:
    frames = release_frames(
        task.gas,
        seed=task.seed,
        size=task.size,
        n_clear=task.n_clear,
        n_frames=task.n_frames,
        height=task.height,
        turn=task.turn,
    )
    headers = layout.simulated(task.gas, task.n_clear, task.n_frames)
    description = f"{SIMULATED_MARK}: {task.gas}; radiance in mW/(m2 sr cm-1)"
    for header, frame in zip(headers, frames, strict=True):
        write_cube(
            header,
            frame.radiance,
            wavelengths=BAND_CENTRES_CM1,
            unit="cm-1",
            description=description,
        )
    _log.info("%s: simulated %d cubes", task.gas, len(headers))
