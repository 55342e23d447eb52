"""Figure 1 as a careful NumPy/SciPy user writes it: the native baseline for speed.

    python figure1_numpy.py [samples [dim [ridge]]]

One triangle of the kernel is built in place on every core, and one Cholesky factor serves every size.
Prints the seconds taken (imports excluded) and the cross-dataset learnability at the last size.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import eval_gegenbauer, roots_legendre

WEIGHT_VAR, BIAS_VAR, DEGREES, BLOCK = 2.0, 1.0, (1, 2, 3), 16


def ntk(t: np.ndarray) -> np.ndarray:
    """ReLU neural tangent kernel with one hidden layer, for unit vectors with dot product t."""
    norm = WEIGHT_VAR + BIAS_VAR
    cos = np.minimum((WEIGHT_VAR * t + BIAS_VAR) / norm, 1)
    return WEIGHT_VAR * norm / (2 * np.pi) * (np.sqrt(1 - cos * cos) + 2 * cos * np.arccos(-cos)) + BIAS_VAR


def zonal(degree: int, dim: int, t: np.ndarray) -> np.ndarray:
    return eval_gegenbauer(degree, dim / 2 - 1, t) / eval_gegenbauer(degree, dim / 2 - 1, 1.0)


def on_sphere(rng: np.random.Generator, n: int, dim: int) -> np.ndarray:
    x = rng.standard_normal((n, dim))
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def problem(samples: int, dim: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points, one random harmonic of each degree on them, and the eigenvalues from degree 0 on."""
    rng = np.random.default_rng(1)
    x = on_sphere(rng, samples, dim)

    node, weight = roots_legendre(200)
    angle = (node + 1) * np.pi / 2
    t, weight = np.cos(angle), weight * np.sin(angle) ** (dim - 2)
    features, eigenvalues = [], [np.average(ntk(t), weights=weight)]
    for degree in DEGREES:
        p = zonal(degree, dim, t)
        eigenvalues.append(np.average(ntk(t) * p, weights=weight))
        w, c = on_sphere(rng, 32, dim), rng.standard_normal(32)
        variance = c @ zonal(degree, dim, w @ w.T) @ c * np.average(p * p, weights=weight)
        features.append(zonal(degree, dim, x @ w.T) @ c / np.sqrt(variance))
    return x, np.column_stack(features), np.array(eigenvalues)


def figure1(samples: int, dim: int, ridge: float) -> np.ndarray:
    """Cross-dataset learnability of each harmonic, at every size."""
    x, features, eigenvalues = problem(samples, dim)
    gram = x @ x.T

    def fill(i: int) -> None:
        block = gram[i : i + BLOCK, : i + BLOCK]
        block[:] = ntk(block)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(0, samples, BLOCK)))
    np.fill_diagonal(gram, ntk(np.array(1.0)) + ridge)

    upper = cholesky(gram.T, overwrite_a=True, check_finite=False)
    u = solve_triangular(upper, features, trans="T", check_finite=False)
    return np.cumsum(u * u, axis=0) * eigenvalues[1:]


if __name__ == "__main__":
    samples, dim, ridge = (sys.argv[1:] + ["10000", "14", "1"][len(sys.argv) - 1 :])[:3]
    start = time.perf_counter()
    curves = figure1(int(samples), int(dim), float(ridge))
    print(json.dumps({"seconds": time.perf_counter() - start, "cross_dataset": curves[-1].tolist(), "value": curves[-1, -1]}))
