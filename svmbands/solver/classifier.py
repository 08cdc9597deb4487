"""A trained one-against-one classifier as plain arrays, so that it can be stored without pickle."""

from dataclasses import dataclass, field

import numpy as np

from svmbands.core.arrays import Floats, Ints
from svmbands.solver.kernel.functions import Kernel
from svmbands.solver.voting import tally

_CHUNK = 20_000  # pixels scored at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Classifier:
    """An SVM or a discriminant for each pair of classes, in the order of `class_pairs`."""

    coefficients: Floats  # bands × pairs, or support vectors × pairs
    intercepts: Floats
    C: float | None
    vectors: Floats | None = None  # of an RBF classifier
    gamma: float | None = None
    solvers: list[str] = field(default_factory=lambda: ["libsvm"])
    gap: float | None = None
    shrinkage: float | None = None  # of LDA
    components: int | None = None  # of PLS-DA

    @property
    def kind(self) -> str:
        if self.C is None:
            return "lda" if self.components is None else "pls_da"
        return "linear" if self.vectors is None else "rbf"

    def predict(self, X: Floats) -> Ints:
        if len(self.intercepts) == 1 and len(X) <= _CHUNK:  # one pair needs no votes
            return (self.scores(X)[:, 0] > 0).astype(np.intp)
        return np.asarray(self.votes(X).argmax(axis=1))

    def votes(self, X: Floats) -> Floats:
        """Pixels × classes, as `tally` gives them."""
        n_classes = round((1 + np.sqrt(1 + 8 * len(self.intercepts))) / 2)
        votes = np.empty((len(X), n_classes))
        for start in range(0, len(X), _CHUNK):
            piece = slice(start, start + _CHUNK)
            votes[piece] = tally(self.scores(X[piece]), n_classes)
        return votes

    def scores(self, X: Floats) -> Floats:
        """Pixels × pairs; a positive score means the pair's later class."""
        if self.vectors is None or self.gamma is None:
            return X @ self.coefficients + self.intercepts
        kernel = Kernel("rbf", self.gamma)
        return kernel.expand(X, self.vectors, self.coefficients) + self.intercepts
