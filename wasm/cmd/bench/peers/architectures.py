"""Convolutional and attention kernels as a careful user of NumPy and SciPy writes them.

    python architectures.py NAME [ARGUMENT ...]

Prints the seconds taken (imports excluded) and one number to check the product against.
"""

import numpy as np
from figure1_numpy import ntk
from scipy.linalg import cho_solve, cholesky, solve_triangular
from studies import RNG, SIZES, bundled_images, distances, exponent, main


def forms(gram: np.ndarray, ridge: float, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The sum over columns of left' A^-1 right, on every prefix, from one factor. It reads the lower triangle."""
    gram.flat[:: len(gram) + 1] += ridge
    upper = cholesky(gram.T, overwrite_a=True, check_finite=False)
    half = solve_triangular(upper, np.hstack([left, right]), trans="T", check_finite=False)
    return np.cumsum((half[:, : left.shape[1]] * half[:, left.shape[1] :]).sum(1))


def cube(samples: str) -> float:
    """Learnability of all products of three neighbours on 16 signs, by patches of 4 without pooling, at ridge 1."""
    dim, width = 16, 4
    x = RNG.integers(0, 2, (int(samples), dim))
    codes = sum(np.roll(x, -i, 1) << i for i in range(width))
    corners = 2.0 * (np.arange(2**width)[:, None] >> np.arange(width) & 1) - 1
    table = ntk(corners @ corners.T / width)
    one_hot = np.eye(2**width)[codes].reshape(len(x), -1)
    gram = table[codes].reshape(len(x), -1) @ one_hot.T / dim
    signs = 2.0 * x - 1
    phi = (signs * np.roll(signs, -1, 1) * np.roll(signs, -2, 1)).sum(1, keepdims=True) / np.sqrt(dim)
    eigenvalue = np.mean(table[-1] * corners[:, :3].prod(1)) * (width - 2) / dim
    return eigenvalue * forms(gram, 1, phi, phi)[-1]


def pictures(path: str) -> float:
    """The learning curve of a Laplace kernel on 16 patches of 7 by 7 pixels."""
    x, y = bundled_images(path)
    length = 10 * np.median(distances(x[:300], x[:300]))
    patches = np.ascontiguousarray(x.reshape(-1, 4, 7, 4, 7).transpose(1, 3, 0, 2, 4).reshape(16, -1, 49))
    squares, errors = (patches * patches).sum(2), []
    for _ in range(6):
        order = RNG.permutation(len(x))[:2024]
        train, test = order[:1024], order[1024:]
        gram, block = np.zeros((2024, 1024)), np.empty((2024, 1024))
        for patch, square in zip(patches, squares):
            np.matmul(patch[order], -2 * patch[train].T, out=block)
            block += square[order, None]
            block += square[train]
            np.sqrt(block, out=block)
            block *= -4 / 255 / length
            gram += np.exp(block, out=block)
        among = distances(x[train], x[train])
        np.fill_diagonal(among, np.inf)
        factor = cholesky(gram[:1024], lower=True, check_finite=False)
        errors.append([])
        for n in SIZES:
            among[:n, :n].min(1).mean()  # the neighbour distance
            weights = cho_solve((factor[:n, :n], True), y[train[:n]], check_finite=False)
            errors[-1].append(np.mean((gram[1024:, :n] @ weights - y[test]) ** 2))
    return exponent(errors)


def attention() -> float:
    """Learnability of the previous token after 1,000 uniform sequences of 6 out of 8, at ridge 1."""
    count, context, vocabulary = 1000, 6, 8
    tokens = RNG.integers(0, vocabulary, (count, context))
    one_hot = np.eye(vocabulary)[tokens]
    flat, counts = one_hot.reshape(count, -1), one_hot.sum(1)
    agreeing, pairs = flat @ flat.T, counts @ counts.T
    z = lambda c: np.exp(c - 1)
    by_shared = [(agreeing * z(u) + (context + pairs - 2 * agreeing) * z(u / 2) / 2) / context for u in (0, 0.5, 1)]
    gram = np.empty((count, context, count, context))
    for a in range(context):
        for b in range(context):
            gram[:, a, :, b] = np.where(tokens[:, a, None] == tokens[:, b], by_shared[1 + (a == b)], by_shared[int(a == b)])
    overlap = np.sqrt((1 - 1 / vocabulary) * (context - 2) / (context - 1))
    y = np.roll(one_hot, 1, 1)
    phi = (y - (counts[:, None] - one_hot) / (context - 1)) / overlap
    eigenvalue = ((z(1) - z(0.5)) / vocabulary + (1 - 2 / vocabulary) * (z(0.5) - z(0.25))) / (context**2 * vocabulary)
    rows = count * context
    return eigenvalue * forms(gram.reshape(rows, rows), 1, phi.reshape(rows, -1), y.reshape(rows, -1))[-1] / overlap


if __name__ == "__main__":
    main(globals())
