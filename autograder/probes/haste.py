"""Sparing a model that is only looked at the parts of Keras's work that cannot show."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import keras
import tensorflow as tf
from keras.src.layers import layer as layer_module

NEVER_TRACKED = frozenset({type(None), bool, int, float, str})


@contextmanager
def quick_layers() -> Iterator[None]:
    """Halve what it takes to make a layer. Such a layer cannot go into a TensorFlow checkpoint."""
    tracking_setattr, collecting = keras.Layer.__setattr__, gc.isenabled()

    def set_attribute(layer: keras.Layer, name: str, value: Any) -> None:
        # Keras searches each of a layer's hundred settings for weights and layers.
        plain = type(value) in NEVER_TRACKED
        (object.__setattr__ if plain else tracking_setattr)(layer, name, value)

    # So many new objects would have the collector walk through all of TensorFlow, again and again.
    gc.disable()
    try:
        with (
            mock.patch.object(keras.Layer, "__setattr__", set_attribute),
            mock.patch.object(keras.Layer, "_self_setattr_tracking", False, create=True),
        ):
            yield
    finally:
        if collecting:
            gc.enable()


@contextmanager
def quick_symbolic_calls() -> Iterator[None]:
    """Spare a subclassed model the work that cannot change its shapes or its weights' sizes."""
    has_unbuilt, value = layer_module.might_have_unbuilt_state, keras.Variable.value

    def needs_trial_run(layer: keras.Layer) -> bool:
        # Keras traces a layer once to build it and again for its shape, at each level of nesting.
        # The second trace builds it too, unless the layer states its shape and is never traced.
        methods = ("compute_output_shape", "compute_output_spec")
        states_shape = any(getattr(type(layer), m) is not getattr(keras.Layer, m) for m in methods)
        return states_shape and has_unbuilt(layer)

    def zeros_if_unallocated(weight: keras.Variable) -> Any:
        # Keras would run the weight's random initialiser at each use.
        return tf.zeros(weight.shape, weight.dtype) if weight._value is None else value.fget(weight)

    def unchanged(layer: keras.Layer, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        return inputs

    with (
        mock.patch.object(layer_module, "might_have_unbuilt_state", needs_trial_run),
        mock.patch.object(keras.Variable, "value", property(zeros_if_unallocated)),
        # It keeps the shape, and tracing its arithmetic would take as long as all the rest.
        mock.patch.object(keras.layers.BatchNormalization, "call", unchanged),
    ):
        yield
