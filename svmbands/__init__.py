"""Find the few spectral bands that tell chemicals or materials apart.

The names in ``__all__`` are the whole public API; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from svmbands.core.home import snakefile
from svmbands.core.version import __version__ as __version__
from svmbands.errors import InputError

if TYPE_CHECKING:
    from svmbands.io.cubes import read_cube
    from svmbands.io.spectra import read_spectrum
    from svmbands.stages.predict import predict
    from svmbands.svm.kernel import KernelSVM
    from svmbands.svm.linear import MaxNormSVM, SparseSVM, sparse_svm_path
    from svmbands.svm.selector import BandSelector

__all__ = [
    "BandSelector",
    "InputError",
    "KernelSVM",
    "MaxNormSVM",
    "SparseSVM",
    "predict",
    "read_cube",
    "read_spectrum",
    "snakefile",
    "sparse_svm_path",
]

# Imported on first use, since scikit-learn alone takes seconds to load.
_HOMES = {
    "BandSelector": "svm.selector",
    "KernelSVM": "svm.kernel",
    "MaxNormSVM": "svm.linear",
    "SparseSVM": "svm.linear",
    "predict": "stages.predict",
    "read_cube": "io.cubes",
    "read_spectrum": "io.spectra",
    "sparse_svm_path": "svm.linear",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'svmbands' has no attribute {name!r}")
    return getattr(import_module(f"svmbands.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
