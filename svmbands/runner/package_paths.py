"""Where the workflow's files are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
BUNDLE = PACKAGE / "_bundle"  # where a wheel holds them
HOME = BUNDLE if BUNDLE.is_dir() else PACKAGE.parent


def snakefile() -> str:
    """Return the path of the Snakefile, for use as a Snakemake `module`."""
    return str(HOME / "Snakefile")
