"""The other studies as a careful user of NumPy, SciPy and scikit-learn writes them.

    python studies.py NAME [ARGUMENT ...]

Prints the seconds taken (imports excluded) and one number to check the product against.
"""

import csv
import gzip
import json
import sys
import tarfile
import time

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

SIZES = (8, 16, 32, 64, 128, 256, 512, 1024)
FITTED = slice(-4, None)
RNG = np.random.default_rng(1)


def exponent(errors: list[list[float]]) -> float:
    return -np.polyfit(np.log(SIZES)[FITTED], np.log(np.mean(errors, axis=0))[FITTED], 1)[0]


def teacher_student() -> float:
    errors = []
    for _ in range(4):
        x = RNG.standard_normal((1024 + 512, 4))
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        gap = -np.expm1(-cdist(x[:1024], x) / 3)
        factor = cholesky(1 - gap[:, :1024], lower=True, check_finite=False)
        half = solve_triangular(factor, 1 - gap[:, 1024:], lower=True, check_finite=False)
        errors.append([])
        for n in SIZES:
            w = solve_triangular(factor[:n, :n], half[:n], lower=True, trans="T", check_finite=False)
            errors[-1].append(np.mean((1 - w.sum(0)) ** 2 + (w * (2 * gap[:n, 1024:] - gap[:n, :n] @ w)).sum(0)))
    return exponent(errors)


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Exact on whole pixel values."""
    return np.sqrt((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * (a @ b.T)) / 255


def bundled_images(path: str) -> tuple[np.ndarray, np.ndarray]:
    with tarfile.open(path) as archive:
        x = np.frombuffer(archive.extractfile("images.idx").read()[20:], np.uint8).reshape(-1, 784).astype(float)
        y = 1 - 2.0 * (np.frombuffer(archive.extractfile("labels.idx").read()[8:], np.uint8) % 2)
    return x, y


def learning_curve(path: str) -> float:
    x, y = bundled_images(path)
    length, errors = 10 * np.median(distances(x[:300], x[:300])), []
    for _ in range(6):
        order = RNG.permutation(len(x))
        train, test = order[:1024], order[1024:2024]
        points = x[train]
        among, across = distances(points, points), np.exp(-distances(x[test], points) / length)
        factor = cholesky(np.exp(-among / length), lower=True, check_finite=False)
        np.fill_diagonal(among, np.inf)
        errors.append([])
        for n in SIZES:
            among[:n, :n].min(1).mean()  # the neighbour distance
            weights = cho_solve((factor[:n, :n], True), y[train[:n]], check_finite=False)
            errors[-1].append(np.mean((across[:, :n] @ weights - y[test]) ** 2))
    return exponent(errors)


def svm() -> float:
    errors = []
    for _ in range(20):
        x, test = RNG.standard_normal((1024, 2)), RNG.standard_normal((2000, 2))
        gram = np.expm1(-cdist(x, x) / 100)
        errors.append([])
        for n in SIZES:
            if abs(np.sign(x[:n, 0]).sum()) == n:  # one class, which SVC refuses
                errors[-1].append(0.5)
                continue
            machine = SVC(kernel="precomputed", C=1e12).fit(gram[:n, :n], np.sign(x[:n, 0]))
            decision = np.expm1(-cdist(test, x[machine.support_]) / 100) @ machine.dual_coef_[0] + machine.intercept_
            errors[-1].append(np.mean(np.sign(decision) != np.sign(test[:, 0])))
    return exponent(errors)


def fit(path: str, held_out: str) -> float:
    """The last column is the target."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    held = held_mask(len(table), held_out)
    x, y = table[:, :-1], table[:, -1] - table[~held, -1].mean()
    grid = {"kernelridge__alpha": np.logspace(-3, 1, 5), "kernelridge__gamma": np.logspace(-1.5, 0.5, 5) / x.shape[1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KernelRidge(kernel="rbf")), grid, scoring="neg_mean_squared_error")
    return np.mean((search.fit(x[~held], y[~held]).predict(x[held]) - y[held]) ** 2)


def held_mask(rows: int, held_out: str) -> np.ndarray:
    """held_out lists row numbers from 1."""
    held = np.zeros(rows, bool)
    held[np.array(held_out.split(","), int) - 1] = True
    return held


def boosting(path: str, target: str, held_out: str) -> float:
    """A CSV file has a header, and may have categories. Any other has numbers alone, with the target last."""
    if path.endswith(".csv"):
        with open(path, newline="") as file:
            columns = {name: np.array(cells) for name, *cells in zip(*csv.reader(file))}
        y = columns.pop(target).astype(float)
        x = np.column_stack([c.astype(float) if c[0][0].isdigit() else c[:, None] == np.unique(c) for c in columns.values()])
    else:
        table = np.loadtxt(path)
        x, y = table[:, :-1], table[:, -1]
    held = held_mask(len(y), held_out)
    model = HistGradientBoostingRegressor(max_iter=300, random_state=0).fit(x[~held], y[~held])
    return np.mean((model.predict(x[held]) - y[held]) ** 2)


def training_images(folder: str) -> tuple[np.ndarray, np.ndarray]:
    with gzip.open(folder + "/train-images-idx3-ubyte.gz") as images, gzip.open(folder + "/train-labels-idx1-ubyte.gz") as labels:
        return np.frombuffer(images.read(), np.uint8, offset=16).reshape(-1, 784) / 255, np.frombuffer(labels.read(), np.uint8, offset=8)


def images(folder: str, held_out: str) -> float:
    x, y = training_images(folder)
    held = held_mask(len(y), held_out)
    return make_pipeline(PCA(20), SVC(C=10)).fit(x[~held], y[~held]).score(x[held], y[held])


def svc_length(folder: str) -> float:
    """The length that SVC's default gamma, one over the total variance, stands for."""
    return np.sqrt(PCA(20).fit(training_images(folder)[0]).explained_variance_.sum() / 2)


def read(path: str) -> float:
    return np.loadtxt(path, delimiter=",", skiprows=1)[:, 0].sum()


def pca(path: str) -> float:
    x = np.fromfile(path, np.uint8).reshape(-1, 3073)[:, 1:].astype(float)
    return PCA(20, svd_solver="arpack").fit(x).explained_variance_ratio_.sum()


def main(peers: dict) -> None:
    start = time.perf_counter()
    value = peers[sys.argv[1].replace("-", "_")](*sys.argv[2:])
    print(json.dumps({"seconds": time.perf_counter() - start, "value": float(value)}))


if __name__ == "__main__":
    main(globals())
