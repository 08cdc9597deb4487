"""Trying each kind of input in turn."""

from functools import partial
from pathlib import Path

from svmbands.cli.guess.folder import Guess, subfolders
from svmbands.cli.guess.images import guess_releases, guess_scene
from svmbands.cli.guess.specimens import guess_sheet, guess_specimens
from svmbands.cli.guess.tables import guess_table

# The most telling evidence comes first.
_ATTEMPTS = (
    guess_sheet,
    partial(guess_specimens, sure=True),
    guess_releases,
    guess_scene,
    guess_table,
    partial(guess_specimens, sure=False),
)


def guess_input(root: Path) -> Guess:
    """`section` stays empty if nothing fits. The data may be one level down."""
    guess = Guess()
    for folder in (root, *subfolders(root)):
        for attempt in _ATTEMPTS:
            if not guess.section:
                attempt(root, folder, guess)
    guess.unreadable = list(dict.fromkeys(guess.unreadable))
    return guess
