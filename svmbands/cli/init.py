"""`svmbands init`: writing a commented config."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from svmbands.cli.guess.any_input import guess_input
from svmbands.cli.guess.folder import CHOICES, Guess
from svmbands.core.console import quoted
from svmbands.errors import InputError
from svmbands.runner.package_paths import snakefile
from svmbands.storage.atomic import write_text
from svmbands.study.load import load_study

_CHOOSE = "# Choose what to predict: remove the # before one of these entries."
_SPLIT = (
    "split: {by: auto, folds: auto}   # a small study is tested on every sample, in five folds\n"
)
_DEFAULTS = """
# All that follows is optional, and shows the defaults. Paths start from this file's folder.
output: results/config
seed: 0
pairs: all                   # none, or a list such as [[A, B], [B, C]]
{split}bands:
  keep: auto                 # for each pair: its non-zero L1 weights, or a number to search for
  shared: auto               # for all classes: the fewest within half a point, or a number
  exclude: []                # numbers from 1, ranges, and wavelengths: [1, 18-20, 1340-1450 nm]
# filters: {design: 5, width: [10 nm, 100 nm]}   # to design filters as well
svm: {C: auto, solver: auto}
"""


def write_config(folder: Path) -> str:
    """Write a config.yaml for the data in a folder, and return what to tell the user."""
    path = folder / "config.yaml"
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and will not be overwritten. Edit it, or move it away.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name the folder that holds the data.")
    guess = guess_input(folder) if folder.exists() else Guess()
    if guess.section:
        for sheet, text in guess.sheets.items():
            if os.path.lexists(sheet) and not (
                sheet.is_file() and sheet.read_bytes() == text.encode()
            ):
                raise InputError(f"{sheet} exists, and will not be overwritten. Move it away.")
            write_text(sheet, text)
        write_text(path, _config_text(guess))
    elif guess.unreadable:
        raise InputError(
            f"{folder} holds no subfolder for each class, cube with labels, sheet or table that "
            "can be used as it is. Mend the following, or write config.yaml by hand:"
            + "".join(f"\n  - {problem}" for problem in guess.unreadable[:10])
        )
    else:
        write_text(path, (Path(snakefile()).parent / "config.yaml").read_text(encoding="utf-8"))
        guess.remarks = ["No data was found, so this is the simulated demo."]
    lines = [f"Wrote {path}.", *(f"  {remark}" for remark in guess.remarks)]
    lines += [f"  Skipped: {problem}" for problem in guess.unreadable[:10]]
    if _CHOOSE in path.read_text(encoding="utf-8"):
        return "\n".join([*lines, "It will not run until you have chosen."])
    try:
        load_study(path)
    except InputError as error:
        return "\n".join([*lines, f"Edit it before you run it. {error}"])
    return "\n".join([*lines, f"Next: svmbands run {quoted(str(path))}"])


def _config_text(guess: Guess) -> str:
    remarks = "".join(f"# {' '.join(remark.split())}\n" for remark in guess.remarks)
    defaults = _DEFAULTS.replace("{split}", "" if "split" in guess.section else _SPLIT)
    return remarks + "".join(f"{line}\n" for line in _lines(guess.section)) + defaults


def _lines(section: dict[str, Any]) -> Iterator[str]:
    """Yield the section as YAML, with any choices as comments."""
    for key, value in section.items():
        if key == CHOICES:
            yield _CHOOSE
            for choice in value:
                yield from (f"# {line}" for line in _lines(choice))
                if len(choice) > 1:
                    yield ""
        elif key in ("scene", "table", "specimens", "sheet"):  # the sections that may hold choices
            yield f"{key}:"
            yield from (f"  {line}".rstrip() for line in _lines(value))
        else:
            writer, text = YAML(), io.StringIO()
            writer.version, writer.width = (1, 1), 1000  # quotes what either version might misread
            writer.dump({key: value}, text)
            yield from text.getvalue().split("---\n", 1)[1].splitlines()
