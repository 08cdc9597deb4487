"""The test set that `split.test` names."""

from collections.abc import Sequence
from pathlib import Path

from svmbands.config.mistakes import Mistakes
from svmbands.config.settings import GivenSplitSettings
from svmbands.core.text import as_seen, folded
from svmbands.errors import InputError
from svmbands.files.paths import expand
from svmbands.files.refs import CubeRef
from svmbands.io.limits import listing


def cubes_to_test(
    test: GivenSplitSettings | None, cubes: Sequence[CubeRef], folder: Path, mistakes: Mistakes
) -> list[str]:
    """Return the names of those `cubes` that the globs of `split.test` match."""
    if test is None or not cubes:
        return []
    if not test.cubes:
        mistakes.add("split.test", "for this input, give a glob of the cubes to test on.")
    owners: dict[Path, list[str]] = {}
    for ref in cubes:
        if Path(ref.path).is_dir():  # a folder of band images
            owners.setdefault(Path(ref.path).resolve(), []).append(ref.name)
        for stamp in ref.stamps:
            if Path(stamp.path).stem.startswith(Path(ref.path).stem):  # not its references
                owners.setdefault(Path(stamp.path).resolve(), []).append(ref.name)
    names = []
    for pattern in test.cubes:
        with mistakes.under("split.test"):
            matches = {name: owners.get(path.resolve()) for name, path in expand(pattern, folder)}
            if not any(matches.values()):
                raise InputError(
                    f"{pattern} matches {listing(matches, 3)}, and none is among the input's "
                    "cubes. List the test cubes there too, so that they have their classes."
                )
            names += [name for matched in matches.values() for name in matched or []]
    return list(dict.fromkeys(names))


def rows_to_test(cells: list[str], test: GivenSplitSettings, path: Path) -> list[bool]:
    """Return whether each of a column's `cells` has one of the values that mark the test set."""
    for value in test.value:
        if folded(value) not in map(folded, cells):
            raise InputError(
                f"no row of {path} has {value!r} in its column {test.column!r}. Set "
                f"split.test.value to one of: {listing(map(repr, dict.fromkeys(cells)))}."
            )
    return [folded(cell) in map(folded, test.value) for cell in cells]


def check_groups_stay_whole(groups: list[str], is_test: list[bool], mistakes: Mistakes) -> None:
    """Note a mistake if any group has both training and test samples."""
    tested = {as_seen(group) for group, side in zip(groups, is_test, strict=True) if side}
    trained = (group for group, side in zip(groups, is_test, strict=True) if not side)
    if both := [repr(group) for group in dict.fromkeys(trained) if as_seen(group) in tested]:
        mistakes.add(
            "split.test",
            f"the group(s) {listing(both)} would be both trained and tested on. Put each on one "
            "side, or rename them if they are different samples.",
        )
