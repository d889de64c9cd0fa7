"""Figures for the lesson on ResNet."""

from collections.abc import Sequence
from itertools import cycle, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike
from scipy.special import softmax

from helpers.plots.basic import LINE_STYLES, figure, picture
from helpers.pretrained import imagenet_classes

# Each kind of block's main path, and what lies on its shortcut.
BLOCKS = {
    "identity": (["3x3", "norm", "ReLU", "3x3", "norm"], ""),
    "projection": (["3x3\nstride", "norm", "ReLU", "3x3", "norm"], "1x1, stride; norm"),
    "bottleneck": (
        ["1x1", "norm", "ReLU", "3x3\nstride", "norm", "ReLU", "1x1\n4x wide", "norm"],
        "1x1, stride; norm (only if the shape changes)",
    ),
}


def block_diagram(kind: str) -> Figure:
    """Return the wiring of an "identity", "projection" or "bottleneck" block."""
    path, shortcut = BLOCKS[kind]
    steps = ["x", *path, "+", "ReLU"]
    canvas, (axes,) = figure(size=(0.95 * len(steps), 1.7))
    for place, label in enumerate(steps):
        _box(axes, place, 0, label, "circle" if label in ("x", "+") else "round")
    arrow = {"arrowstyle": "->", "shrinkA": 19, "shrinkB": 21}
    for start, end in pairwise(range(len(steps))):
        axes.annotate("", (end, 0), (start, 0), arrowprops=arrow)
    join = steps.index("+")
    axes.plot([0, 0, join], [0.2, 1, 1], color="black", linewidth=1)
    axes.annotate("", (join, 0.2), (join, 1), arrowprops=arrow | {"shrinkA": 0, "shrinkB": 0})
    if shortcut:
        _box(axes, join / 2, 1, shortcut, "round")
    axes.text(0.1, 1.08, "shortcut", fontsize=9)
    axes.text(0.7, -0.55, "main path", fontsize=9)
    axes.set(xlim=(-0.4, len(steps) - 0.5), ylim=(-0.65, 1.35))
    axes.set_axis_off()
    return canvas


def _box(axes: Axes, x: float, y: float, label: str, style: str) -> None:
    frame = {"boxstyle": style, "facecolor": "lightblue" if "x" in label[1:] else "white"}
    axes.text(x, y, label, ha="center", va="center", fontsize=9, bbox=frame)


def channel_histograms(before: np.ndarray, after: ArrayLike) -> Figure:
    """Return the spread of the red, green and blue values before and after normalising."""
    canvas, grid = figure(1, 2, (8.5, 2.8))
    panels = [("before", before, (0, 256)), ("after", np.asarray(after), (-8, 8))]
    for axes, (title, volume, limits) in zip(grid, panels, strict=True):
        for (channel, name), style in zip(enumerate(["red", "green", "blue"]), cycle(LINE_STYLES)):
            counts, edges = np.histogram(volume[..., channel], bins=32)
            middles = (edges[1:] + edges[:-1]) / 2
            axes.plot(middles, counts, style, color=f"tab:{name}", label=name)
        axes.set(title=title, xlabel="value", ylabel="pixels", xlim=limits)
    grid[0].legend()
    return canvas


def named_photos(photos: Sequence[np.ndarray] | np.ndarray, logits: ArrayLike) -> Figure:
    """Return each photo above its three likeliest ImageNet classes."""
    names = imagenet_classes()
    count = len(photos)
    canvas, grid = figure(2, count, (2.5 * count, 3.9), height_ratios=(2.4, 1))
    for column, chances in enumerate(softmax(np.asarray(logits), axis=-1)):
        picture(grid[column], photos[column])
        best = np.argsort(chances)[-3:]
        bars = grid[count + column]
        bars.barh(range(3), chances[best], color="lightblue")
        for place, index in enumerate(best):
            bars.text(0.02, place, f"{names[index]}, {chances[index]:.0%}", va="center", fontsize=9)
        bars.set(xlim=(0, 1), xticks=[0.25, 0.5, 0.75], yticks=[], xlabel="probability")
        bars.xaxis.set_major_formatter(PercentFormatter(1))
    return canvas
