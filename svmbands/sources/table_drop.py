"""Finding the rows of a table that `table.drop` names."""

from collections.abc import Sequence

from svmbands.config.mistakes import suggest
from svmbands.core.text import folded
from svmbands.errors import InputError
from svmbands.io.label_file import identifier


def _rows_named(names: Sequence[str], ids: Sequence[str]) -> dict[str, list[int]]:
    """Return the rows that each name stands for, which are all scans of that sample.

    YAML turns 007 into 7, so a name that no cell spells may lack its leading zeros or its suffix.
    """
    found = {}
    for name in names:
        rows = [row for row, cell in enumerate(ids) if folded(cell) == folded(name)]
        near = [row for row, cell in enumerate(ids) if identifier(cell) == identifier(name)]
        found[name] = rows or (near if len({ids[row] for row in near}) == 1 else [])
    return found


def ids_named(names: Sequence[str], ids: Sequence[str]) -> tuple[str, ...]:
    """Return the identifiers, as the cells spell them, that these names stand for."""
    return tuple(
        dict.fromkeys(ids[row] for rows in _rows_named(names, ids).values() for row in rows)
    )


def refuse_unknown_names(names: Sequence[str], ids: Sequence[str]) -> None:
    """Refuse a name in `table.drop` that none of these identifiers matches."""
    for name, rows in _rows_named(names, ids).items():
        if not rows:
            raise InputError(f"no sample is called {name!r}. {suggest(name, list(ids))}")
