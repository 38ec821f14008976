"""Gradient descent for the glyph network, with Adam's step sizes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.images.ink import Matrix
from gleanery.images.network import LAYERS, ROWS, STEP, Layer, forward

LINES_PER_BATCH = 16
PEAK_RATE = 0.003
WEIGHT_DECAY = 0.05
WARM_UP_BATCHES = 200


class TrainingSample(NamedTuple):
    """A strip, and for each step the two glyph numbers that count as right, which may be the same."""

    steps: NDArray[np.uint8]
    must: NDArray[np.int8]
    may: NDArray[np.int8]


def train(samples: Sequence[TrainingSample], epochs: int) -> list[Layer]:
    random = np.random.default_rng(0)
    layers, width = [], ROWS * STEP
    for offsets, units in LAYERS:
        inputs, width = width * len(offsets), units
        weights = random.normal(0, (2 / inputs) ** 0.5, (inputs, units)).astype(np.float32)
        layers.append(Layer(weights, np.zeros(units, np.float32)))
    arrays = [array for layer in layers for array in layer]
    means, squares = [np.zeros_like(a) for a in arrays], [np.zeros_like(a) for a in arrays]
    batches, done = max(len(samples) // LINES_PER_BATCH, 1), 0
    for epoch in range(epochs):
        losses = []
        for batch in np.array_split(random.permutation(len(samples)), batches):
            loss, gradients = _gradients(
                layers, TrainingSample(*map(np.concatenate, zip(*(samples[i] for i in batch), strict=True)))
            )
            losses.append(loss)
            done += 1
            rate = PEAK_RATE * min(done / WARM_UP_BATCHES, 1) * (1 - done / (batches * epochs + 1))
            for array, gradient, mean, square in zip(arrays, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square) + 1e-20  # subnormal numbers are very slow
                array *= 1 - rate * WEIGHT_DECAY
                array -= rate * mean / (np.sqrt(square) + 1e-7)
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
    return layers


def _gradients(layers: Sequence[Layer], batch: TrainingSample) -> tuple[float, list[Matrix]]:
    chances, given = forward(layers, np.divide(batch.steps, 255, dtype=np.float32))
    right, rows = np.zeros_like(chances), np.arange(len(chances))
    right[rows, batch.must] = chances[rows, batch.must] + 1e-9
    right[rows, batch.may] = chances[rows, batch.may] + 1e-9
    total = right.sum(axis=1, keepdims=True)
    error = (chances - right / total) / len(chances)
    error[np.abs(error) < 1e-12] = 0
    gradients: list[Matrix] = []
    for number in reversed(range(len(layers))):
        gradients[:0] = [given[number].T @ error, error.sum(axis=0)]
        if number:
            offsets = LAYERS[number][0]
            parts = np.hsplit((error @ layers[number].weights.T) * (given[number] > 0), len(offsets))
            error = np.sum([np.roll(part, offset, axis=0) for part, offset in zip(parts, offsets, strict=True)], axis=0)
    return float(-np.log(total).mean()), gradients
