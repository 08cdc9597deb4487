"""Judging a new table as a whole: do its samples, taken together, look like those of training?"""

import numpy as np

from svmbands.core.arrays import Bools, Floats
from svmbands.core.notice import Notice
from svmbands.io.stored.table import Table
from svmbands.preprocess.quality import has_data
from svmbands.sensor.heads.quantity.batch_test import MOST_SAMPLES
from svmbands.sensor.heads.quantity.head import QuantityHead

_MOST_ROWS = 600  # they show a batch's mean, and its repeats, as well as more would


def batch_differs(
    head: QuantityHead, table: Table, outputs: Floats, values: Floats, is_outside: Bools
) -> bool:
    """Return whether the table comes from elsewhere. The arrays have an entry for each row."""
    rows = np.flatnonzero(np.isfinite(values))
    if head.batch_test is None or head.novelty is None or len(rows) < 2:
        return False
    outputs, values = outputs - head.offsets, values.clip(*head.value_range)
    rows = rows[head.batch_test.of_one_kind(outputs[rows], values[rows], ~is_outside[rows])]
    rows = rows[:: -(-len(rows) // _MOST_ROWS)]
    if not head.batch_test.differs(outputs[rows], values[rows]):
        return False

    # Repeats matter only if the rows seem to differ, and finding them takes slow imports.
    from svmbands.analysis.splitting.residuals import means_by
    from svmbands.analysis.splitting.scans import samples_among

    columns = table.others.other_columns([]).items()
    names = {heading: [cells[row] for row in rows] for heading, cells in columns}
    spectra = table.spectra[rows][:, has_data(table.spectra[rows].T)]
    sample = samples_among(spectra, values[rows], names, MOST_SAMPLES)
    means = means_by(np.column_stack([outputs[rows], values[rows]]), sample)[0]
    return head.batch_test.differs(means[:, :-1], means[:, -1])


def batch_notice(name: str) -> Notice:
    """Return the warning for a table whose rows are all marked as outside the calibration."""
    message = (
        f"Taken together, the spectra of {name} are unlike the training samples, as from another "
        "instrument, season or kind of sample. So all are marked 'outside', and their values and "
        "intervals do not hold. Measure five to ten of them by the reference method, and correct "
        "the model with 'svmbands transfer'."
    )
    return Notice("batch-differs", message)
