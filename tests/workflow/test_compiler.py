import os

import pytest
from numba.misc.appdirs import AppDirs

from svmbands.runner import compiler


@pytest.mark.skipif(os.name != "posix", reason="The user's cache is moved by a variable of POSIX.")
def test_a_read_only_installation_finds_the_cache_where_numba_keeps_it(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert not compiler.is_compiled()

    folder = tmp_path / AppDirs("numba", appauthor=False).user_cache_dir / "solver_0123"
    folder.mkdir(parents=True)
    for module in ("exponential", "pivots"):
        (folder / f"{module}.loop-1.py311.nbi").touch()
    assert compiler.is_compiled()
