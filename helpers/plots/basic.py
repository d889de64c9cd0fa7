"""The building blocks that all figures share."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

LINE_STYLES = ("-", "--", "-.", ":")


def figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (7, 3.5), **options: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure of `size` inches and its axes, row by row, in one flat list."""
    canvas = Figure(figsize=size, layout="constrained", facecolor="white")
    return canvas, list(canvas.subplots(rows, columns, squeeze=False, **options).flat)


def fixed_margins(canvas: Figure, left: float, bottom: float, top: float, gap: float) -> Figure:
    """Lay a figure out by margins in inches. Automatic layout takes longer than most checks."""
    width, height = canvas.get_size_inches()
    canvas.set_layout_engine(None)
    canvas.subplots_adjust(left / width, bottom / height, 0.98, 1 - top / height, wspace=gap)
    return canvas


def picture(axes: Axes, image: ArrayLike, title: str = "", **options: Any) -> None:
    """Draw a grey or colour image without ticks."""
    axes.imshow(np.asarray(image), **{"cmap": "gray", **options})
    axes.set_title(title, fontsize=10)
    axes.set(xticks=[], yticks=[])


def images(
    pictures: Sequence[ArrayLike] | np.ndarray,
    titles: Sequence[object] | np.ndarray = (),
    columns: int | None = None,
    inches: float = 2.4,
    **options: Any,
) -> Figure:
    """Return a grid of images, each `inches` wide."""
    columns = columns or len(pictures)
    rows = ceil(len(pictures) / columns)
    aspect = max(np.shape(image)[0] / np.shape(image)[1] for image in pictures)
    row_height = inches * aspect + (0.35 if len(titles) else 0.05)
    canvas, grid = figure(rows, columns, (inches * columns, row_height * rows))
    for index, image in enumerate(pictures):
        picture(grid[index], image, str(titles[index]) if len(titles) else "", **options)
    for unused in grid[len(pictures) :]:
        unused.set_axis_off()
    return canvas


def number_grid(axes: Axes, values: ArrayLike, title: str = "", limit: float | None = None) -> None:
    """Draw a small matrix with each number in its cell: red above zero and blue below."""
    matrix = np.atleast_2d(np.asarray(values, dtype=float))
    limit = limit or float(np.abs(matrix[np.isfinite(matrix)]).max(initial=1e-9))
    # Twice the largest value keeps the colours pale enough for black text.
    picture(axes, matrix, title, cmap="RdBu_r", vmin=-2 * limit, vmax=2 * limit)
    for (row, column), value in np.ndenumerate(matrix):
        label = f"{value + 0:.0f}" if abs(value) >= 100 else f"{round(value, 2) + 0:.3g}"
        axes.text(column, row, label, ha="center", va="center", fontsize=9, color="black")


def curves(
    lines: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str,
    x: ArrayLike | None = None,
    **settings: Any,
) -> Figure:
    """Return named curves that differ in dashes as well as colour; `settings` go to `Axes.set`."""
    canvas, (axes,) = figure(size=(6.5, 3.4))
    for (name, line), style in zip(lines.items(), cycle(LINE_STYLES)):
        heights = np.asarray(line)
        axes.plot(np.arange(1, len(heights) + 1) if x is None else x, heights, style, label=name)
    axes.set(xlabel=xlabel, ylabel=ylabel, **settings)
    axes.grid(alpha=0.3)
    axes.legend()
    return canvas
