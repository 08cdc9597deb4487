"""Training a batch of pairs, or the shared model."""

import logging

from svmbands.analysis import train
from svmbands.analysis.dataset import Dataset
from svmbands.analysis.model import Model
from svmbands.analysis.results import PairBatch
from svmbands.core.layout import Layout
from svmbands.core.seeds import named_rng
from svmbands.core.version import __version__
from svmbands.io import store
from svmbands.stages.tasks import PairsTask, SharedTask

_log = logging.getLogger(__name__)


def train_pairs(task: PairsTask, layout: Layout) -> None:
    data, results = store.load(layout.work("dataset"), Dataset), []
    for number, pair in enumerate(task.pairs, task.done_before + 1):
        names = [task.classes[label] for label in pair]
        results.append(train.train_pair(data, pair, task.options, named_rng(task.seed, *names)))
        _log.info(
            "Pair %d of %d, %s against %s: %d band(s)",
            number,
            task.total,
            *names,
            len(results[-1].kept),
        )
    store.save(layout.work("pairs", task.batch), PairBatch(results))


def train_shared(task: SharedTask, layout: Layout, threads: int) -> None:
    data = store.load(layout.work("dataset"), Dataset)
    result, sensor = train.train_shared(data, task.options, named_rng(task.seed, "shared"), threads)
    model = Model(
        task.classes,
        task.bands,
        result.kept,
        sensor.recipe,
        sensor.machine,
        task.simulated,
        __version__,
    )
    store.save(layout.work("shared"), result)
    store.save(layout / "model.h5", model)
