"""Figure 1 in NumPy by Kernelscope's algorithm: conjugate gradients on all sizes at once, preconditioned by the
harmonics up to degree 2, and certified by their residuals.

    python figure1_iterated.py figure1

Prints the seconds taken (imports excluded) and the cubic feature's learnability at the last size.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from figure1_numpy import BLOCK, ntk, problem
from scipy.linalg import cho_factor, cho_solve
from studies import main

SAMPLES, DIM, RIDGE, ACCURACY, BAND = 10000, 14, 1.0, 1e-6, 256
SIZES = np.unique(np.geomspace(1, SAMPLES, 25).round().astype(int))


def lower_bands(x: np.ndarray) -> list[np.ndarray]:
    bands = [x[i : i + BAND] @ x[: i + BAND].T for i in range(0, len(x), BAND)]

    def fill(band: np.ndarray) -> None:
        for i in range(0, len(band), BLOCK):
            band[i : i + BLOCK] = ntk(band[i : i + BLOCK])
        np.fill_diagonal(band[:, -len(band) :], ntk(np.array(1.0)) + RIDGE)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, bands))
    return bands


def multiply(bands: list[np.ndarray], v: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each row of v, longest first, times the leading block of its size."""
    product = np.zeros_like(v)
    for band in bands:
        end = band.shape[1]
        start = end - len(band)
        reaching = np.count_nonzero(sizes > start)
        product[:reaching, start:end] += v[:reaching, :end] @ band.T
        product[:reaching, :start] += v[:reaching, start:end] @ band[:, :start]
    return product * (np.arange(SAMPLES) < sizes[:, None])


def figure1() -> float:
    x, features, eigenvalues = problem(SAMPLES, DIM)
    bands, (i, j) = lower_bands(x), np.triu_indices(DIM)
    pairs = x[:, i] * x[:, j] * np.where(i == j, 1, 2**0.5) - (i == j) / DIM
    u = np.hstack([np.full((SAMPLES, 1), eigenvalues[0] ** 0.5), x * (eigenvalues[1] * DIM) ** 0.5, pairs * (eigenvalues[2] * DIM * (DIM + 2) / 2) ** 0.5])
    gram, factors = np.eye(u.shape[1]) * (bands[0][0, 0] - u[0] @ u[0]), {}
    for before, size in zip(np.append(0, SIZES), SIZES):
        gram += u[before:size].T @ u[before:size]
        factors[size] = cho_factor(gram, check_finite=False)

    sizes, gains = np.repeat(SIZES[::-1], 3), np.tile(eigenvalues[1:], len(SIZES))
    inside = np.arange(SAMPLES) < sizes[:, None]
    b = np.tile(features.T, (len(SIZES), 1)) * inside
    goals = 2 * RIDGE * ACCURACY * np.minimum(1 / gains, np.vecdot(b, b) / RIDGE)  # of the squared residual
    w, r, p, rz = np.zeros_like(b), b.copy(), np.zeros_like(b), np.full(len(b), np.inf)
    while len(active := np.flatnonzero(np.vecdot(r, r) > 0.8 * goals)):
        weights = np.array([cho_solve(factors[size], row, check_finite=False) for size, row in zip(sizes[active], r[active] @ u)])
        z = (r[active] - weights @ u.T) * inside[active]
        before, rz[active] = rz[active], np.vecdot(r[active], z)
        p[active] = direction = z + (rz[active] / before)[:, None] * p[active]
        product = multiply(bands, direction, sizes[active])
        length = (rz[active] / np.vecdot(direction, product))[:, None]
        w[active] += length * direction
        r[active] -= length * product
    r = b - multiply(bands, w, sizes)
    assert np.all(np.vecdot(r, r) <= goals)
    return (gains * (np.vecdot(b + r, w) + np.vecdot(r, r) / (2 * RIDGE)))[2]


if __name__ == "__main__":
    main(globals())
