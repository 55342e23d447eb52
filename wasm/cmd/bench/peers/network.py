"""Gradient descent of finite ReLU networks in float32, as a careful user of NumPy writes it.

    python network.py descent WIDTHS DEPTH SAMPLES LAST_TIME STEP

It takes the product's steps on its default data and target, and measures at the same times. It leaves out the kernel's
flow. Prints the seconds taken (imports excluded) and the widest network's last learnability.
"""

import numpy as np
from figure1_numpy import on_sphere
from studies import RNG, main

DIM, FRESH, TIMES = 8, 8192, (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000)


class Net:
    """Weights are kept with their scales, so a step is scaled by their squares. The biases' scale is 1."""

    def __init__(self, width: int, depth: int) -> None:
        self.shapes = list(zip([DIM] + [width] * depth, [width] * depth + [1]))
        self.variances = [2.0] + [2 / width] * depth
        self.weights = [RNG.standard_normal(shape, np.float32) * v**0.5 for shape, v in zip(self.shapes, self.variances)]
        self.biases = [RNG.standard_normal(units, np.float32) for _, units in self.shapes]

    def buffers(self, x: np.ndarray) -> list[np.ndarray]:
        return [x] + [np.empty((len(x), units), np.float32) for _, units in self.shapes]

    def forward(self, z: list[np.ndarray]) -> np.ndarray:
        for below, above, weights, biases in zip(z, z[1:], self.weights, self.biases):
            np.matmul(below, weights, out=above)
            above += biases
            if above is not z[-1]:
                np.maximum(above, 0, out=above)
        return z[-1]

    def descend(self, z: list[np.ndarray], spare: list[np.ndarray], delta: np.ndarray) -> None:
        for i in reversed(range(len(self.shapes))):
            gradient = z[i].T @ delta
            self.biases[i] -= delta.sum(0)
            if i > 0:
                delta = (np.multiply if delta.shape[1] == 1 else np.matmul)(delta, self.weights[i].T, out=spare[i])
                delta *= z[i] > 0
            gradient *= self.variances[i]
            self.weights[i] -= gradient


def descent(widths: str, depth: str, samples: str, last_time: str, longest_step: str) -> float:
    x, fresh = (on_sphere(RNG, n, DIM).astype(np.float32) for n in (int(samples), FRESH))
    y, phi = x[:, :1] * x[:, 1:2], fresh[:, 0] * fresh[:, 1]
    scale = np.sqrt(np.mean(y * y))
    for width in widths.split(","):
        net, time = Net(int(width), int(depth)), 0.0
        z, spare, z_fresh = net.buffers(x), net.buffers(x), net.buffers(fresh)
        aim, at_zero = y / scale + net.forward(z), net.forward(z_fresh).copy()
        for until in (t for t in TIMES if t <= float(last_time)):
            while time < until:
                step = min(float(longest_step), until / 16, until - time)
                net.descend(z, spare, (net.forward(z) - aim) * (step / len(x)))
                time += step
            learned = scale * (phi @ (net.forward(z_fresh) - at_zero)[:, 0]) / (phi @ phi)
    return learned


if __name__ == "__main__":
    main(globals())
