"""Find the few spectral bands that tell chemicals or materials apart.

The names in ``__all__`` are the whole public API; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from svmbands.core.version import __version__ as __version__
from svmbands.errors import InputError

if TYPE_CHECKING:
    from svmbands.deploy.loaded import load_model
    from svmbands.estimators.designer import FilterDesigner
    from svmbands.estimators.kernel import KernelSVM
    from svmbands.estimators.linear import MaxNormSVM, SparseSVM, sparse_svm_path
    from svmbands.estimators.regressor import BandRegressor
    from svmbands.estimators.selector import BandSelector
    from svmbands.estimators.svr import SparseSVR, sparse_svr_path
    from svmbands.estimators.unsupervised import UnsupervisedBandSelector
    from svmbands.io.cube import read_cube
    from svmbands.io.spectrum import read_spectrum
    from svmbands.notebook.plumes import find_plume
    from svmbands.notebook.run import load_run
    from svmbands.notebook.tables import read_table
    from svmbands.prediction import predict
    from svmbands.runner.package_paths import snakefile

__all__ = [
    "BandRegressor",
    "BandSelector",
    "FilterDesigner",
    "InputError",
    "KernelSVM",
    "MaxNormSVM",
    "SparseSVM",
    "SparseSVR",
    "UnsupervisedBandSelector",
    "find_plume",
    "load_model",
    "load_run",
    "predict",
    "read_cube",
    "read_spectrum",
    "read_table",
    "snakefile",
    "sparse_svm_path",
    "sparse_svr_path",
]

# Each name is imported from its module on first use, since scikit-learn takes seconds to load.
_HOMES = {
    "BandRegressor": "estimators.regressor",
    "BandSelector": "estimators.selector",
    "FilterDesigner": "estimators.designer",
    "KernelSVM": "estimators.kernel",
    "MaxNormSVM": "estimators.linear",
    "SparseSVM": "estimators.linear",
    "SparseSVR": "estimators.svr",
    "UnsupervisedBandSelector": "estimators.unsupervised",
    "find_plume": "notebook.plumes",
    "load_model": "deploy.loaded",
    "load_run": "notebook.run",
    "predict": "prediction",
    "read_cube": "io.cube",
    "read_spectrum": "io.spectrum",
    "read_table": "notebook.tables",
    "snakefile": "runner.package_paths",
    "sparse_svm_path": "estimators.linear",
    "sparse_svr_path": "estimators.svr",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'svmbands' has no attribute {name!r}")
    return getattr(import_module(f"svmbands.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
