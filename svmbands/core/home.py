"""Where the workflow's files are."""

from pathlib import Path


def snakefile() -> str:
    """The path of the Snakefile, for use as a Snakemake `module`."""
    package = Path(__file__).parents[1]
    home = package / "_bundle" if (package / "_bundle").is_dir() else package.parent
    return str(home / "Snakefile")
