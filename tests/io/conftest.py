from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def plain():
    """A 6 × 5 × 4 cube in which every value gives away its position."""
    row, column, band = np.indices((6, 5, 4))
    return (1 + 40 * row + 7 * column + band).astype("<i2")


@pytest.fixture
def centres():
    return [450.0, 550.5, 650.0, 850.25]


@pytest.fixture
def written():
    """The folder of files from independent writers."""
    return Path(__file__).parent / "data" / "written"


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a new file, exactly as given."""

    def write(content, name="file.txt", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
