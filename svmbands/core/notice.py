"""A warning that goes into the results."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    code: str
    message: str
