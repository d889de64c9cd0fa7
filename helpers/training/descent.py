"""A short training run on a loss that the caller writes."""

from collections.abc import Callable, Iterator
from itertools import islice

import keras
import numpy as np
import tensorflow as tf

from helpers.progress import progress_bar
from helpers.training.muon import ConvMuon

Batch = tuple[np.ndarray, ...]


def descend(
    model: keras.Model,
    loss: Callable[..., tf.Tensor],
    batches: Iterator[Batch],
    steps: int,
    learning_rate: float,
    loss_name: str,
) -> list[float]:
    """Train at a rate that rises briefly and then falls to 0; return each step's loss.

    A batch is (images, *targets), and its loss is `loss(*targets, model(images))`.
    """
    warmup = steps // 20
    optimizer = ConvMuon(
        keras.optimizers.schedules.CosineDecay(
            0.0, steps - warmup, warmup_target=learning_rate, warmup_steps=warmup
        ),
        beta_2=0.99,
    )
    # Built here, or `step` would be traced twice.
    optimizer.build(model.trainable_variables)

    @tf.function
    def step(images: tf.Tensor, *targets: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            value = loss(*targets, model(images, training=True))
        optimizer.apply(tape.gradient(value, model.trainable_variables))
        return value

    losses = []
    with progress_bar(islice(batches, steps), desc="Training", total=steps) as bar:
        for batch in bar:
            losses.append(float(step(*batch)))
            if not np.isfinite(losses[-1]):
                raise FloatingPointError(
                    f"{loss_name} gave {losses[-1]} at step {len(losses)}, so training stopped. "
                    "Look for a division by zero, or try a lower learning rate."
                )
            bar.set_postfix(loss=f"{np.mean(losses[-20:]):.4f}", refresh=False)
    return losses


def random_batches(arrays: Batch, size: int, seed: int) -> Iterator[Batch]:
    """Yield the same `size` random rows of each array, without end."""
    rng = np.random.default_rng(seed)
    while True:
        rows = rng.choice(len(arrays[0]), size, replace=False)
        yield tuple(array[rows] for array in arrays)


def centred(images: np.ndarray) -> np.ndarray:
    """Return pixels from 0 to 255 as float32 from -1 to 1."""
    return images.astype(np.float32) / 127.5 - 1
