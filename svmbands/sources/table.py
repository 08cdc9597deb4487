"""The `table` input: a spectrum in each row."""

import filecmp
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import GivenSplitSettings, Settings, TableSettings
from svmbands.core.bands import Bands
from svmbands.core.pixels import PixelSet
from svmbands.core.provenance import FileCount, PassedOver, Provenance, Reading
from svmbands.core.quantity import Quantity, check_values
from svmbands.core.seeds import uniform_hash
from svmbands.core.text import folded, natural_key
from svmbands.errors import InputError
from svmbands.files.outliers import screen_table
from svmbands.files.paths import expand_one
from svmbands.files.refs import FileRef, Stamp, checksums, order_among, stamps
from svmbands.files.survey import usable_bands
from svmbands.io.folders import spectrum_files
from svmbands.io.formats.spectrum_folder import sheet_with
from svmbands.io.label_file import paired
from svmbands.io.limits import listing
from svmbands.io.sheet import Sheet, read_sheet
from svmbands.io.stored.table import Table
from svmbands.io.table import read_table
from svmbands.io.worksheets import other_worksheets, worksheet_title, worksheets
from svmbands.preprocess.quality import has_data, live_bands
from svmbands.selection.training_set import first_of_each_class
from svmbands.sources.base import (
    SPECTRUM,
    SURFACE_KEYS,
    Input,
    check_ignored,
    chosen_classes,
    refuse_values_as_classes,
    require_every_class,
    task_choice,
)
from svmbands.sources.dropped import dropped_notices
from svmbands.sources.given_split import check_groups_stay_whole, rows_to_test
from svmbands.sources.quantities import as_one_class, missing_value_notices, read_quantities
from svmbands.sources.spelling import Spelling
from svmbands.sources.table_drop import ids_named, refuse_unknown_names


@dataclass(frozen=True)
class TableSource:
    """A table, perhaps with its labels in a second file."""

    ref: FileRef
    labels: FileRef | None
    settings: TableSettings
    test: GivenSplitSettings | None
    is_test_file: bool = False
    bad: tuple[int, ...] = ()  # for a test table: the bands that the training table cannot use
    dropped_ids: tuple[str, ...] | None = None  # what `table.drop` means, if two tables share it

    @property
    def files(self) -> list[FileRef]:
        """Return the table's file, and the file of its labels if it has one."""
        return [self.ref, *filter(None, [self.labels])]

    @property
    def stamps(self) -> list[Stamp]:
        """Return the stamps of all the `files`."""
        return [stamp for file in self.files for stamp in file.stamps]

    def read(self) -> tuple[Table, list[bool] | None]:
        """Return the table with each row's class and group, and which rows are for testing.

        The second is None unless the config gives a test set.
        """
        section = self.settings
        column = self.test and self.test.column
        names = [name for name in (*section.targets, section.group, section.id, column) if name]
        table = read_table(
            Path(self.ref.path),
            named=names,
            unit=section.unit,
            no_data=section.no_data,
            bands=section.bands,
            datasets=section.dataset,
        )
        target = section.target or table.usual_target
        if not target and not section.is_unlabelled:
            raise InputError(
                f"{self.ref.file} needs either 'label', for classes, or 'value', for a quantity. A "
                "folder needs a subfolder for each class, or a sheet of file names as 'labels'. "
                "To choose bands without labels, write 'label: none'."
            )
        if target and not self.labels and Path(self.ref.path).is_dir():
            table = _with_subfolders_as(table, target)
        sheets = [table.others]
        if self.labels:
            whole = read_sheet(Path(self.labels.path), target)
            sheets.insert(0, paired(table.others, whole, target))
            table = _with_unused_labels(table, whole, sheets[0])
        table, sheets = self._without_dropped(table, sheets)
        sheet_of = {name: _sheet_with(name, sheets) for name in (*names, target)}
        if section.value:
            headings, values = read_quantities(
                section.quantities,
                sheet_of.__getitem__,
                section.no_data,
                is_test_set=self.is_test_file,
            )
            labels = [as_one_class(headings) if any(known) else "" for known in np.isfinite(values)]
            table = replace(table, quantities=headings, values=values)
        elif section.is_unlabelled:
            labels = [SPECTRUM] * len(table.spectra)
        else:
            labels = sheet_of[target].filled_column("label", target)
        groups = None
        is_test = None
        if section.group and (sheet_of[section.group].has(section.group) or not self.is_test_file):
            groups = list(
                map(folded, sheet_of[section.group].filled_column("group", section.group))
            )
        if self.test and column:
            cells = sheet_of[column].column("split.test.column", column)
            is_test = rows_to_test(cells, self.test, sheet_of[column].path)
        elif self.test:
            is_test = [self.is_test_file] * len(labels)
        others = table.others.beside(sheets[0]) if self.labels else table.others
        return replace(table, labels=labels, groups=groups, others=others), is_test

    def _without_dropped(self, table: Table, sheets: list[Sheet]) -> tuple[Table, list[Sheet]]:
        """Return the table with its identifiers, and its sheets, less the rows of `table.drop`."""
        section, ids = self.settings, None
        if section.id:
            sheet = _sheet_with(section.id, sheets)
            if sheet.has(section.id) or not self.is_test_file:
                ids = sheet.column("id", section.id)
        elif Path(self.ref.path).is_dir():
            ids = table.others.cells(0)
        elif section.drop:
            raise InputError("'drop' names samples, so name their column with 'id'.")
        if ids is None or not section.drop:
            return replace(table, ids=ids), sheets
        dropped_ids = ids_named(section.drop, ids) if self.dropped_ids is None else self.dropped_ids
        dropped = {row for row, name in enumerate(ids) if name in dropped_ids}
        kept = [row for row in range(len(ids)) if row not in dropped]
        if not kept:
            raise InputError(f"'drop' leaves no sample of {self.ref.file}. Name fewer.")
        sheets = [replace(each, rows=[each.rows[row] for row in kept]) for each in sheets]
        table = replace(
            table,
            spectra=table.spectra[kept],
            others=sheets[-1],
            ids=[ids[row] for row in kept],
            dropped=list(dict.fromkeys(ids[row] for row in sorted(dropped))),
        )
        return table, sheets

    def _names(self, table: Table) -> dict[str, list[str]]:
        """Return the cells of the columns that may name samples or batches, by heading."""
        section = self.settings
        return table.others.other_columns(
            [
                *map(table.others.heading, section.targets or [table.usual_target]),
                section.group,
                self.test.column if self.test else None,
            ]
        )

    def _passed_over(self, table: Table) -> list[PassedOver]:
        """Return all that the files hold beside the spectra and the config's columns."""
        is_folder = Path(self.ref.path).is_dir()
        unused = [
            name
            for name in self._names(table)
            if not (is_folder and name in ("file", "name", "stem"))
            and folded(name) != folded(self.settings.id or "")
        ]
        reason = "the config does not name it, so it is only searched for repeats"
        return table.passed_over + [PassedOver(f"column {name!r}", reason) for name in unused]

    def labelled_pixels(
        self, classes: list[str], bands: Bands, exclude: list[int], max_pixels: int
    ) -> PixelSet:
        """Return the rows that have a class or a value, and data in every used band.

        If there are more than `max_pixels`, a sample of each class is drawn by a hash of the rows'
        places.
        """
        name = self.ref.file
        numbers = {each: number for number, each in enumerate(classes)}
        spelling = Spelling.of(classes)
        table, is_test = self.read()
        table, notices = screen_table(table, name)
        notices = table.notices + notices
        label = np.array([numbers.get(spelling(each), -1) for each in table.labels])
        if table.values is not None:
            label = np.where(np.isnan(table.values).all(axis=1), -1, 0)
            notices += missing_value_notices(table.quantities, table.values, name)
        spectra = table.spectra[:, order_among(bands, table.bands, name, "the training table")]
        # A test table may be too short to show that a band varies.
        is_short = self.is_test_file
        live = np.isfinite(spectra).any(axis=0) if is_short else live_bands(spectra[label >= 0])
        used = usable_bands(live & ~np.isin(np.arange(bands.count), self.bad), exclude, name)
        spectra = spectra[:, used]
        zeros = np.zeros(len(label), dtype=int)
        rows = np.flatnonzero((label >= 0) & has_data(spectra))
        counts = np.bincount(label[rows], minlength=len(classes)).tolist()
        found = dict(zip(classes, counts, strict=True))
        if not self.is_test_file:
            require_every_class(found, name)
        given = int((label >= 0).sum()) if table.values is None else len(label)
        lines, is_folder = table.rows.tolist(), Path(self.ref.path).is_dir()
        row_files = dict(zip(lines, table.others.cells(0), strict=True)) if is_folder else None
        row_ids = dict(zip(lines, table.ids, strict=True)) if table.ids else None
        files = [FileCount(name, len(rows), given - len(rows), None, row_files, row_ids)]

        totals = np.bincount(label[label >= 0], minlength=len(classes))
        empty = np.array([np.isnan(spectra[label == n]).sum(axis=0) for n in range(len(classes))])
        notices += dropped_notices(name, classes, totals, np.array(counts), empty, bands, used)

        provenance = Provenance(used, checksums(self.files), notices, files, found)
        provenance = replace(
            provenance,
            names=[self._names(table)],
            passed_over=self._passed_over(table),
            dropped=table.dropped,
        )
        # A row's place is its index, since a title or an empty row would change its line number.
        place, group = np.arange(len(label)), None
        if self.settings.group:
            group = np.unique(table.groups, return_inverse=True)[1] if table.groups else place
            group = -1 - group if self.is_test_file else group  # unlike any of the training table
        rows = rows[np.argsort(uniform_hash(place[rows], 0))]
        rows = np.sort(rows[first_of_each_class(label[rows], max_pixels)]) if len(rows) else rows
        sides = None if is_test is None else np.array(is_test)
        pixels = PixelSet(spectra, label, zeros, table.rows, zeros, place, provenance, group, sides)
        return replace(pixels, values=table.values).take(rows)


def check(settings: Settings, folder: Path, output: Path, mistakes: Mistakes) -> Input:
    """Return the checked `table` input, with a second source for any separate test table."""
    section, test = settings.table, settings.split.test
    assert section is not None
    found = Input(
        task=task_choice(
            "rows", settings, is_quantity=bool(section.value), is_unlabelled=section.is_unlabelled
        ),
        takes=SURFACE_KEYS,
        splits=("group" if section.group else "auto", "pixel"),
        reading=Reading(no_data=section.no_data),
    )
    with mistakes.under("table"):
        source = TableSource(
            *_files(section.file, section.labels, section.target, folder), section, test
        )
        table, is_test = source.read()
        table, _ = screen_table(table, section.file)
        spelling = Spelling.of(table.labels)
        table = replace(table, labels=list(map(spelling, table.labels)))
        names, heading = (
            sorted(set(table.labels), key=natural_key),
            section.target or table.usual_target,
        )
        ignore = list(map(spelling, section.ignore))
        if section.value:
            classes = [as_one_class(table.quantities)]
        elif section.is_unlabelled:
            classes = [SPECTRUM]
        else:
            refuse_values_as_classes([n for n in table.labels if n not in ignore], heading)
            classes = chosen_classes("table", names, [n for n in ignore if n in names], mistakes)
        bad = np.flatnonzero(~live_bands(table.spectra[np.isin(table.labels, classes)])).tolist()
        found = replace(
            found,
            classes=classes,
            quantities=table.quantities,
            bad=bad,
            bands=table.bands,
            n_values=table.spectra.size,
            notices=spelling.notices,
            simulated=table.simulated,
            reading=replace(found.reading, label_heading=None if section.value else heading),
        )
        found.sources["table"] = source
        tested, tables = classes, [table]
        if test and test.column and is_test:
            check_groups_stay_whole(table.groups or [], is_test if table.groups else [], mistakes)
            tested = [name for name, side in zip(table.labels, is_test, strict=True) if side]
        elif test:
            with mistakes.under("split.test"):
                test_source, other = _test_table(source, table, test, folder, mistakes)
                found.sources["test"] = replace(test_source, bad=tuple(bad))
                tested, tables = other.labels, [table, other]
        with mistakes.under("table.drop"):
            ids = [name for each in tables for name in (*each.dropped, *(each.ids or ()))]
            refuse_unknown_names(section.drop, ids)
            for key, each in found.sources.items():
                assert isinstance(each, TableSource)
                found.sources[key] = replace(each, dropped_ids=ids_named(section.drop, ids))
        if not (section.value or section.is_unlabelled):
            check_ignored("table", list(dict.fromkeys([*names, *tested])), ignore, mistakes)
        found.untested.extend(name for name in classes if name not in tested)
    return found


def _sheet_with(heading: str, sheets: list[Sheet]) -> Sheet:
    """Return the first sheet that has this heading, or else the one to name in the refusal."""
    return next((each for each in sheets if each.has(each.heading(heading))), sheets[0])


def _with_unused_labels(table: Table, whole: Sheet, used: Sheet) -> Table:
    """Return the table with the labels' unused rows and worksheets among what was passed over."""
    path, lines = whole.path, {row.line for row in used.rows}
    passed_over = [
        each
        for each in table.passed_over
        if each.what != worksheet_title(path, whole.worksheet)
        and table.others.path / each.what != path
    ]
    if whole.worksheet and path != table.others.path:
        passed_over += other_worksheets(
            path, worksheets(path), [whole.worksheet], "it lacks the labels"
        )
    unused = (f"row {row.line} of {path.name}" for row in whole.rows if row.line not in lines)
    passed_over += [PassedOver(each, "no spectrum belongs to it") for each in unused]
    return replace(table, passed_over=passed_over)


def _with_subfolders_as(table: Table, target: str) -> Table:
    """Return a folder's table with its column of subfolders headed `target`, if none is yet.

    The subfolders give the classes or the quantity, whatever the config calls them.
    """
    header = table.others.header
    cells = [target if cell == table.usual_target else cell for cell in header.cells]
    others = replace(table.others, header=header._replace(cells=cells))
    return table if table.others.has(target) else replace(table, others=others)


def _files(
    file: str, labels: str | None, target: str, folder: Path
) -> tuple[FileRef, FileRef | None]:
    """Return the table's file, and that of its labels. A folder may hold its own sheet of them."""

    def ref(pattern: str) -> FileRef:
        name, path = expand_one(pattern, folder)
        files = tuple(spectrum_files(path)) if path.is_dir() else (path,)
        return FileRef(name, str(path), None, stamps(files))

    table = ref(file)
    home = Path(table.path)
    if target and not labels and home.is_dir() and (sheet := sheet_with(target, home)):
        labels = str(file / sheet.relative_to(home))
    return table, ref(labels) if labels else None


def _test_table(
    source: TableSource, training: Table, test: GivenSplitSettings, folder: Path, mistakes: Mistakes
) -> tuple[TableSource, Table]:
    """Return the source of the test table, and that table with the training table's classes."""
    if len(test.cubes) > 1:
        raise InputError("for a table, give one file, or a 'column' and its 'value'.")
    ref, labels = _files(test.file or test.cubes[0], test.labels, source.settings.target, folder)
    if Path(ref.path).samefile(source.ref.path) or filecmp.cmp(
        ref.path, source.ref.path, shallow=False
    ):
        raise InputError(
            f"{ref.file} is the training table, or a copy of it. Give a 'column' and its 'value'."
        )
    test_source = TableSource(ref, labels, source.settings, test, is_test_file=True)
    try:
        table, _ = test_source.read()
    except InputError as error:
        if labels or not source.labels:
            raise
        raise InputError(f"{error} Or name its file of labels with split.test.labels.") from None
    order_among(training.bands, table.bands, ref.file, source.ref.file)
    known = [*dict.fromkeys(training.labels), *source.settings.ignore]
    if source.settings.value:
        for headings in zip(training.quantities, table.quantities, strict=True):
            (name, ours), (_, theirs) = map(Quantity.of, headings)
            if ours and theirs and ours != theirs:
                raise InputError(f"{ref.file} has {name!r} in {theirs}, not {ours}. Convert it.")
        _refuse_codes(training, table, ref.file)
        table = replace(table, labels=[max(known)] * len(table.labels))
    table = replace(table, labels=list(map(Spelling.of(known, known), table.labels)))
    if strange := [repr(name) for name in dict.fromkeys(table.labels) if name not in known]:
        raise InputError(
            f"{ref.file} has the class(es) {listing(strange)}, which {source.ref.file} lacks. "
            "Correct the names, or leave them out with table.ignore."
        )
    if training.groups and table.groups:
        sides = [False] * len(training.groups) + [True] * len(table.groups)
        check_groups_stay_whole(training.groups + table.groups, sides, mistakes)
    return test_source, table


def _refuse_codes(training: Table, test: Table, file: str) -> None:
    """Refuse a code such as -9999 among the test values, which may be too few to show it alone."""
    assert training.values is not None and test.values is not None
    places = [f"row {row}" for row in (*test.rows, *training.rows)]
    for heading, values in zip(
        test.quantities, np.vstack([test.values, training.values]).T, strict=True
    ):
        check_values(values, f"{file}, column {heading!r}", places.__getitem__)
