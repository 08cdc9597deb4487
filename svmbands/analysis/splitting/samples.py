"""Splitting the rows of a table, or specimens, with all that is related kept on one side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from svmbands.analysis.splitting.related import Related
from svmbands.analysis.splitting.split import Split
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.io.text.decoding import NUMBER
from svmbands.selection.holdout import split_groups
from svmbands.study.plans import DatasetPlan


@dataclass(frozen=True, eq=False)
class SampleSet:
    """Rows or specimens, each with one spectrum."""

    spectra: Floats
    label: Ints
    identity: Ints  # which also gives their order
    named_group: Ints | None  # as the config's `group` has it
    names: Mapping[str, list[str]]  # columns of text, by what a message calls them
    noun: str
    value: Floats | None = None  # of a quantity

    def related(self, rows: Bools) -> tuple[Ints, list[str]]:
        """A group for each of these samples, and what showed those that the config lacks."""
        known = (self.identity if self.named_group is None else self.named_group)[rows]
        spectra, chosen = self.spectra[rows], np.flatnonzero(rows)
        names = {key: [cells[n] for n in chosen] for key, cells in self.names.items()}
        if self.value is not None:
            spectra, names = (
                _without_trend(spectra, self.value[rows]),
                _with_values(names, self.value[rows]),
            )
        related = Related(spectra, self.label[rows], known)
        related.by_names(names)
        if len(np.unique(known)) == len(known):
            if not related.evidence:
                related.by_order(self.identity[rows])
            related.by_spectra()
        related.by_copies()
        return known[related.group], related.evidence


def _without_trend(spectra: Floats, values: Floats) -> Floats:
    """Samples that are alike only in their quantity are no repeats."""
    design = np.vander((values - values.mean()) / (values.std() or 1), 3)
    square, slope, _ = np.linalg.lstsq(design, spectra)[0]
    return np.asarray(spectra - design[:, :1] * square - design[:, 1:2] * slope)


def _with_values(names: dict[str, list[str]], values: Floats) -> dict[str, list[str]]:
    """Repeats agree in all that was measured of them, as other samples do in some of it."""
    measured = {
        key: cells
        for key, cells in names.items()
        if any(NUMBER.fullmatch(cell) and not cell.isdecimal() for cell in cells)
    }
    rows = list(map(str, zip(values, *measured.values(), strict=True)))
    alike = [f"0.{number}" for number in np.unique(rows, return_inverse=True)[1]]
    others = {key: cells for key, cells in names.items() if key not in measured}
    return others | {"their values": alike}


def split_samples(
    samples: SampleSet, plan: DatasetPlan, seed: int, given: Bools | None, by: str
) -> Split:
    """`by` is what the split is called if all samples stand alone."""
    everything = np.ones(len(samples.label), dtype=bool)
    known = samples.identity if samples.named_group is None else samples.named_group
    group, evidence = samples.related(everything)

    is_joined = np.isin(group, group[group != known])
    by = "group" if evidence else by
    found = (
        f"{is_joined.sum():,} {samples.noun}s are repeats of each other or come in batches, as "
        f"{' and '.join(evidence)} show."
    )
    if given is None:
        try:
            is_test = _held_out(samples, group, plan, by, seed)
        except InputError as error:
            raise InputError(f"{found} {error}" if evidence else str(error)) from None
        split = Split([by] * len(plan.classes), everything, is_test, group, group, by)
        done = f"Their {len(np.unique(group[is_joined])):,} groups were each kept on one side."
    else:
        kept = given | ~np.isin(group, group[given])
        _require_training(samples.label[kept & ~given], plan, found)
        folds = group.copy()  # which must owe nothing to the test set
        folds[kept & ~given] = samples.related(kept & ~given)[0]
        split = Split(["given"] * len(plan.classes), kept, given, folds, group, by)
        done = f"{(~kept).sum():,} that are related to the test set were left out of training."
    notices = [Notice("repeats-grouped", f"{found} {done}")] if evidence else []
    return replace(split, repeats=int(is_joined.sum()), notices=notices)


def _held_out(samples: SampleSet, group: Ints, plan: DatasetPlan, by: str, seed: int) -> Bools:
    """A group of specimens counts once for each of its classes, and one of rows by its size."""
    label, rows = samples.label, np.arange(len(group))
    first = own = rows
    if samples.noun == "specimen":
        _, first, own = np.unique(group * len(plan.classes) + label, True, True)
    return split_groups(label[first], group[first], plan.classes, plan.split, by, seed)[own]


def _require_training(label: Ints, plan: DatasetPlan, found: str) -> None:
    counts = np.bincount(label, minlength=len(plan.classes))
    if counts.min() < 2:
        test = plan.split.test
        raise InputError(
            f"{found} Too few of {plan.classes[counts.argmin()]!r} are unrelated to split.test "
            f"({test and (test.file or test.column or listing(test.cubes))}) to train on. Test on "
            "other samples, or remove split.test."
        )
