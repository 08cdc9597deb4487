"""Splitting the rows of a table, or specimens, with all that is related kept on one side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from svmbands.analysis.splitting.folds import dealt, fold_count, sides_of, untrained
from svmbands.analysis.splitting.related import Related, firsts, joined
from svmbands.analysis.splitting.residuals import Residuals, means_by
from svmbands.analysis.splitting.split import Split
from svmbands.analysis.splitting.stretches import stretches
from svmbands.core.arrays import Bools, Floats, Ints
from svmbands.core.notice import Notice
from svmbands.errors import InputError
from svmbands.io.limits import listing
from svmbands.selection.holdout import split_groups, too_few_groups
from svmbands.study.plans import DatasetPlan

# Values count as sorted if this share of their steps go the same way. With drift, half of them do.
_SORTED = 0.9


@dataclass(frozen=True, eq=False)
class SplitCandidates:
    """Rows in their table's order, or specimens in that of their names, with a spectrum each."""

    spectra: Floats
    label: Ints
    identity: Ints
    named_group: Ints | None  # as the config's `group` has it
    names: Mapping[str, list[str]]  # columns of text, by what a message calls them
    noun: str
    values: Floats | None = None  # samples × quantities, with NaN where one was not measured

    @cached_property
    def value(self) -> Floats | None:
        """Return the first quantity's values. Their mean stands in for any that is missing."""
        if self.values is None:
            return None
        is_known = np.isfinite(first := self.values[:, 0])
        return np.where(is_known, first, first[is_known].mean() if is_known.any() else 0.0)

    def by_quantity(self) -> list["SplitCandidates"]:
        """Return these samples once for each quantity, since each may reveal other relations."""
        if self.values is None:
            return [self]
        return [replace(self, values=column[:, None]) for column in self.values.T]

    def take(self, rows: Bools) -> "SplitCandidates":
        """Return these samples."""
        chosen = np.flatnonzero(rows)
        return SplitCandidates(
            self.spectra[rows],
            self.label[rows],
            self.identity[rows],
            None if self.named_group is None else self.named_group[rows],
            {key: [cells[n] for n in chosen] for key, cells in self.names.items()},
            self.noun,
            None if self.values is None else self.values[rows],
        )

    @property
    def known(self) -> Ints:
        """Return each sample's group as the config has it, which may be the sample alone."""
        return self.identity if self.named_group is None else self.named_group

    @property
    def has_named_groups(self) -> bool:
        """Return whether the config puts any two samples in one group."""
        return len(np.unique(self.known)) < len(self.known)

    @cached_property
    def without_trend(self) -> Floats:
        """Return the spectra less their quadratic trend with the quantity's value.

        A likeness that the values explain is no sign of a relation.
        """
        if self.value is None:
            return self.spectra
        design = np.vander((self.value - self.value.mean()) / (self.value.std() or 1), 3)
        square, slope, _ = np.linalg.lstsq(design, self.spectra)[0]
        return np.asarray(self.spectra - design[:, :1] * square - design[:, 1:2] * slope)

    @property
    def strata(self) -> Ints:
        """Return the strata that each fold gets a share of.

        These are the classes. For a quantity whose samples mostly have one value, as blanks do,
        they are those samples and the rest.
        """
        if self.value is None:
            return self.label
        is_usual = self.value == np.median(self.value)
        return is_usual.astype(int) if is_usual.mean() > 0.5 else self.label

    @property
    def is_sorted(self) -> bool:
        """Return whether the samples were sorted by value, so that their order tells nothing."""
        steps = np.zeros(0) if self.value is None else np.sign(np.diff(self.value))
        rising, falling = (steps > 0).sum(), (steps < 0).sum()
        return bool(max(rising, falling) >= _SORTED * (rising + falling) > 0)

    def related(self) -> Related:
        """Return the repeats and batches that the config, the names and the spectra show."""
        related = self._by_names()
        if not self.has_named_groups:
            stretch = self.stretches(related.group)
            # Where the order shows the batches, clusters would only join the ends of a drift.
            if (stretch == related.group).all():
                related.by_clusters()
            related.by_nearness(stretch)
        related.by_copies(self.spectra)
        return related

    def rescans(self) -> list[Ints]:
        """Return groupings in which the scans of one sample may lie together.

        Clusters are not among them, since those may be kinds of sample.
        """
        related = self._by_names()
        if not self.has_named_groups:
            related.by_nearness(related.group)
        return related.stages

    def _by_names(self) -> Related:
        """Return the relations that the config's groups and the names show."""
        related = Related(self.without_trend, self.label, self.known, self.value)
        related.by_names(self.names)
        return related

    def stretches(self, group: Ints) -> Ints:
        """Return the first sample of each sample's stretch, given the first of its group."""
        residuals = Residuals.of(self.without_trend, self.label, group)
        features, first, place = means_by(residuals.leading[residuals.sample], group)
        return firsts(stretches(features, self.label[first])[place])


@dataclass(frozen=True, eq=False)
class _Groups:
    """The samples that must stay on one side of a split.

    A group has the number of the config's group that its first sample is in.
    """

    repeats: Ints  # for each sample, its repeats or its batch
    stretch: Ints  # for each sample, its repeats joined with the neighbours that are like them
    evidence: list[str]  # what showed any repeats that the config lacks

    @classmethod
    def of(cls, samples: SplitCandidates) -> "_Groups":
        """Return the repeats and the stretches that these samples show, for any quantity."""
        views = samples.by_quantity()
        found = [each.related() for each in views]
        repeats = reduce(joined, (each.group for each in found))
        # Stretches with different ends would chain into one, so the longest serve for all.
        stretch = min((each.stretches(repeats) for each in views), key=lambda s: len(np.unique(s)))
        evidence = list(dict.fromkeys(source for each in found for source in each.evidence))
        return cls(samples.known[repeats], samples.known[stretch], evidence)

    @property
    def has_stretches(self) -> bool:
        return bool((self.stretch != self.repeats).any())


def split_samples(
    samples: SplitCandidates, plan: DatasetPlan, seed: int, given: Bools | None, by: str
) -> Split:
    """Return the samples' folds, or their hold-out. `given` marks the user's own test set.

    Repeats and batches are found from the config, the names and the spectra. Successive groups that
    are alike are then joined into stretches, and each stretch is held out whole.

    `by` is what the split is called if the samples stand alone or in the config's groups.
    """
    if given is not None:
        return _around_given(samples, plan, given, by)
    groups = _Groups.of(samples)
    by = "stretch" if groups.has_stretches else "group" if groups.evidence else by
    found = _findings(samples, groups)
    try:
        split = _drawn(samples, groups, plan, by, seed)
    except InputError as error:
        raise InputError(f"{found} {error}".lstrip()) from None
    is_joined = np.isin(groups.stretch, groups.stretch[groups.stretch != samples.known])
    notices = [Notice("repeats-grouped", f"{found} Each was held out whole.")] if found else []
    return replace(split, repeats=int(is_joined.sum()), notices=notices, sample=groups.repeats)


def _findings(samples: SplitCandidates, groups: _Groups) -> str:
    """Return the sentences that tell the user which repeats and stretches were found."""
    sentences, noun = [], samples.noun
    if groups.evidence:
        is_joined = np.isin(groups.repeats, groups.repeats[groups.repeats != samples.known])
        sentences.append(
            f"{is_joined.sum():,} {noun}s are repeats of each other or come in batches, as "
            f"{' and '.join(groups.evidence)} show. They form "
            f"{len(np.unique(groups.repeats[is_joined])):,} groups."
        )
    if groups.has_stretches:
        sentences.append(
            f"{noun.capitalize()}s that follow each other are alike, as with repeats, lots or "
            f"drift. They form {len(np.unique(groups.stretch)):,} stretches."
        )
    return " ".join(sentences)


def _drawn(
    samples: SplitCandidates, groups: _Groups, plan: DatasetPlan, by: str, seed: int
) -> Split:
    """Return folds or a hold-out that keep each of the groups' stretches whole."""
    label, group = samples.label, groups.stretch
    everything = np.ones(len(label), dtype=bool)
    split = Split([by] * len(plan.classes), everything, ~everything, group, group, by)
    is_sorted = any(each.is_sorted for each in samples.by_quantity())
    place = None if is_sorted else _places_in_class(label)

    noun = {"group": "groups", "stretch": "stretches"}.get(by, f"{samples.noun}s")
    if n_folds := fold_count(plan.split, group, noun):
        folds = sides_of(dealt(samples.strata, group, n_folds, seed, place), group)
        if failed := untrained(label, folds):
            raise too_few_groups(plan.classes[failed[0]], group[label == failed[0]], by)
        return replace(split, folds=folds)

    # A group of specimens counts once for each of its classes, and one of rows by its size.
    first = spread = np.arange(len(group))
    if samples.noun == "specimen":
        _, first, spread = np.unique(group * len(plan.classes) + label, True, True)
    place = place[first] if groups.has_stretches and place is not None else None
    is_test = split_groups(label[first], group[first], plan.classes, plan.split, by, seed, place)
    return replace(split, is_test=is_test[spread])


def _places_in_class(label: Ints) -> Floats:
    """Return how far through its class each sample lies, from 0 to 1."""
    place = np.empty(len(label))
    for rows in (np.flatnonzero(label == each) for each in np.unique(label)):
        place[rows] = np.arange(len(rows)) / len(rows)
    return place


def _around_given(samples: SplitCandidates, plan: DatasetPlan, is_test: Bools, by: str) -> Split:
    """Return the split for the user's own test set.

    All other samples are trained on. A test sample that repeats one of them is left out.
    """
    is_repeat = np.any([_repeats_of_training(each, is_test) for each in samples.by_quantity()], 0)
    if (is_repeat == is_test).all():
        test = plan.split.test
        raise InputError(
            f"Every {samples.noun} of split.test "
            f"({test and (test.file or test.column or listing(test.cubes))}) is a copy or a repeat "
            "of one that is trained on. Test on other samples, or remove split.test. If they are "
            "different samples, set split.by to 'pixel'."
        )

    # Each side is grouped alone, since the training must owe nothing to the test set.
    group, sample = samples.known.copy(), samples.known.copy()
    for side in (~is_test, is_test & ~is_repeat):
        groups = _Groups.of(samples.take(side))
        group[side], sample[side] = groups.stretch, groups.repeats
    by = "stretch" if groups.has_stretches else "group" if groups.evidence else by

    message = (
        f"{is_repeat.sum():,} of the {is_test.sum():,} test {samples.noun}s are copies or repeats "
        "of ones that were trained on. The figures are those of the others."
    )
    return Split(
        by=["given"] * len(plan.classes),
        kept=~is_repeat,
        is_test=is_test,
        group=group,
        unit=group,
        unit_name=by,
        repeats=int((is_repeat | np.isin(group, group[group != samples.known])).sum()),
        notices=[Notice("repeats-grouped", message)] if is_repeat.any() else [],
        sample=sample,
    )


def _repeats_of_training(samples: SplitCandidates, is_test: Bools) -> Bools:
    """Return the test samples that measure a training sample again.

    The scans of one sample have one class or value, which a mere batch does not.
    """
    copy = np.unique(samples.spectra, axis=0, return_inverse=True)[1]
    is_repeat = np.isin(copy, copy[~is_test])
    # A missing value is NaN, and so is equal to no other.
    truth = samples.label if samples.values is None else samples.values[:, 0]
    for group in samples.rescans():
        is_batch = np.isin(group, group[truth != truth[group]])
        is_repeat |= np.isin(group, group[~is_test]) & ~is_batch
    return np.asarray(is_test & is_repeat)
