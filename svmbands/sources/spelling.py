"""Class names that people have typed in more than one way."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from svmbands.core.notice import Notice
from svmbands.core.text import as_seen, folded
from svmbands.errors import InputError
from svmbands.io.limits import listing

_SYMBOL = 2  # letters; in so few, case may tell cobalt from carbon monoxide, or AA from Aa


@dataclass(frozen=True)
class Spelling:
    """The spellings of class names. Called with a name, it returns the commonest one."""

    spellings: dict[str, list[str]]  # by their key, the commonest first

    @classmethod
    def of(cls, names: Iterable[str], meant: Collection[str] = ()) -> "Spelling":
        """Return the spellings that occur among these names.

        Very short names that differ only in case are refused. If the config itself has them all, as
        `meant`, they stay separate classes.
        """
        spellings = defaultdict(list)
        for name, _ in Counter(names).most_common():
            spellings[_key(name)].append(name)
        for key, each in list(spellings.items()):
            if len(key) <= _SYMBOL and len(set(map(as_seen, each))) > 1 and not key.isdigit():
                if not set(each) <= set(meant):
                    raise InputError(
                        f"The classes {' and '.join(map(repr, each))} differ only in letter case. "
                        "Spell them alike if they are one, and else give them longer names."
                    )
                del spellings[key]
        return cls(dict(spellings))

    def __call__(self, name: str) -> str:
        return self.spellings.get(_key(name), [name])[0]

    @property
    def notices(self) -> list[Notice]:
        """Return a warning if several spellings were taken for one class."""
        twins = [" and ".join(map(repr, each)) for each in self.spellings.values() if len(each) > 1]
        message = f"The names {listing(twins, 5)} were taken for one class, under the first name."
        return [Notice("similar-names", message)] if twins else []


def _key(name: str) -> str:
    """Return a form that is equal for red_apple and Red apple, and for 1 and 1.0."""
    signed = re.sub(r"(?<=[ _])-(?=\d)", "−", folded(name))  # "at -20" is not "at 20"
    words = re.sub(r"(?<=[^\W\d_])[ _-]+(?=[^\W_]|−)", " ", signed)
    return re.sub(r"^(\d+)\.0+$", r"\1", words)
