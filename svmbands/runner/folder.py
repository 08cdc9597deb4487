"""Looking after an output folder, so that only our own files are ever replaced or deleted."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from svmbands.errors import InputError
from svmbands.runner.locks import BOOKKEEPING, lock_for_run
from svmbands.storage.atomic import scratch_path, write_bytes, write_text
from svmbands.storage.record import sha256

_NO_RESULTS = (BOOKKEEPING, "work", "logs", "simulated")


class OutputFolder:
    """A run's output folder, with the list of the files in it that svmbands may replace.

    `planned` names all that the rules write, relative to `root`. Creating the object only checks
    those paths, and nothing changes until `claim` is called.
    """

    def __init__(self, root: Path, planned: set[str], inputs: set[Path]) -> None:
        self.root = root
        self.planned = planned
        self.inputs = inputs
        self._list = root / BOOKKEEPING / "files.txt"
        self._checksums = root / BOOKKEEPING / "checksums.json"
        self._check()
        self._read_checksums()  # so that a damaged file is refused before the run starts

    def claim(self) -> None:
        """Lock the folder, delete what only earlier configs yielded, and list our files."""
        self._lock = lock_for_run(self.root)
        self._check()
        self._copy_edited()
        for name in self._owned() - self.planned:
            path = self.root / name
            if path.resolve() not in self.inputs:
                path.unlink(missing_ok=True)
            scratch_path(path).unlink(missing_ok=True)
        write_text(self._list, "".join(f"{name}\n" for name in sorted(self.planned)))
        self._claimed_ns = self._list.stat().st_mtime_ns

    def note_results(self) -> None:
        """Save the results' checksums, so that the next run can tell which ones were edited."""
        results = (name for name in sorted(self.planned) if Path(name).parts[0] not in _NO_RESULTS)
        found = {name: sha256(self.root / name) for name in results if (self.root / name).is_file()}
        with suppress(InputError):  # a full disk has been reported by the job that met it
            write_text(self._checksums, json.dumps(found))

    def _read_checksums(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._checksums.read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise InputError(
                f"{self._checksums} is damaged, so edited results cannot be told from the others. "
                "Copy any that you have edited out of the folder, and then delete that file."
            ) from None

    def _copy_edited(self) -> None:
        known = self._read_checksums()
        for name in self._owned() & known.keys():
            path = self.root / name
            if path.is_file() and (checksum := sha256(path)) != known[name]:
                copy = self.root / "edited" / f"{path.stem}_{checksum[:8]}{path.suffix}"
                write_bytes(copy, path.read_bytes())
                print(
                    f"{path} was edited, and may be redone. Your version is {copy}.",
                    file=sys.stderr,
                )
        self._checksums.unlink(missing_ok=True)

    def job_errors(self) -> list[str]:
        """Return the error messages with which this run's jobs ended."""
        logs = [self.root / name for name in sorted(self.planned) if name.endswith(".log")]
        new = [log for log in logs if log.exists() and log.stat().st_mtime_ns >= self._claimed_ns]
        texts = [f"\n{log.read_text(encoding='utf-8', errors='replace')}" for log in new]
        return [text[text.index("\nError: ") :].strip() for text in texts if "\nError: " in text]

    def _check(self) -> None:
        """Refuse a planned path that holds an input, or a file that svmbands did not write.

        Snakemake deletes whatever lies at an output's path.
        """
        present = [name for name in sorted(self.planned) if os.path.lexists(self.root / name)]
        owned = self._owned()  # read second, since a run lists a file before it writes it
        for name in present:
            is_input = (self.root / name).resolve() in self.inputs
            if is_input or name not in owned:
                whose = "is an input of this run" if is_input else "was not written by svmbands"
                raise InputError(
                    f"{self.root / name} {whose}, and the run would overwrite it. "
                    "Move it, or choose another 'output'."
                )

    def _owned(self) -> set[str]:
        try:
            names = self._list.read_text(encoding="utf-8").splitlines()
        except FileNotFoundError:
            return set()
        return {n for n in names if n and not Path(n).is_absolute() and ".." not in Path(n).parts}
