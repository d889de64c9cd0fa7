"""Train the YOLO lesson's detector on your own labelled photos, and run it on new ones."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from helpers.photo_files import UnreadablePhoto, list_photos, read_photo
from helpers.plots.boxes import COLOURS
from helpers.progress import progress_bar
from helpers.projects.annotations import LabelledPhoto, read_dataset
from helpers.training.boxes import Detections, Objects, Report
from helpers.training.yolo import choose_anchors, shapes_in_cells, train_yolo
from helpers.training.yolo_detector import CELL_SIZE, Detector, load_detector

__all__ = ["Trained", "detect_photos", "load_detector", "train_detector"]

BATCH_SIZE = 8
SIDES = range(2 * CELL_SIZE, 1024 + 1)
MAX_GIGABYTES = 4
TINY = 0.4  # cells; an object with a shorter side than this is hard to find


class Trained(NamedTuple):
    """A detector, its scores on the validation photos, and what was noticed in the labels."""

    detector: Detector
    report: Report
    notes: list[str]


def train_detector(
    folder: str | Path,
    save_to: str | Path,
    *,
    format: str | None = None,
    classes: Sequence[str] | None = None,
    side: int = 320,
    steps: int = 800,
    seed: int = 0,
    quiet: bool = False,
) -> Trained:
    """Train on a Pascal VOC, YOLO text or COCO folder, save, and report the AP of each class.

    `save_to` is a folder that does not exist yet. Photos shrink until their longer side is about
    `side` pixels, and each of the `steps` sees eight of them. `format` and `classes` are as for
    `helpers.projects.annotations.read_dataset`.
    """
    save_to = Path(save_to).expanduser()
    if save_to.exists():
        raise FileExistsError(f"{save_to} exists already. Give a new folder to save into.")
    if side not in SIDES:
        raise ValueError(f"side must be a whole number from {SIDES[0]} to {SIDES[-1]}, not {side}.")
    dataset = read_dataset(folder, format, classes)
    size = _input_size(dataset.train, side)
    gigabytes = (len(dataset.train) + len(dataset.val)) * size[0] * size[1] * 3 / 1e9
    if gigabytes > MAX_GIGABYTES:
        raise ValueError(
            f"At side={side} the photos need {gigabytes:.1f} GB of memory, and the limit is "
            f"{MAX_GIGABYTES} GB. Use a smaller side or fewer photos."
        )
    # A place that cannot be written to should fail now, not after the training.
    save_to.mkdir(parents=True)
    save_to.rmdir()

    images, objects = _load(dataset.train, max(size))
    held_out = _load(dataset.val, max(size))
    shapes = shapes_in_cells(images, objects, size)
    notes = list(dataset.notes)
    if (tiny := np.mean(shapes.min(axis=1) < TINY)) > 0.1:
        notes.append(f"{tiny:.0%} of the objects are tiny at side={side}. A larger side will help.")
    if not quiet:
        print(
            f"Training on {len(images)} photos and scoring on {len(dataset.val)}.", *notes, sep="\n"
        )
    with progress_bar(total=steps, desc="Training", unit="step", disable=quiet) as bar:

        def progress(detector: Detector, _steps: int) -> None:
            bar.set_postfix(loss=f"{np.mean(detector.losses[-20:]):.2f}", refresh=False)
            bar.update(len(detector.losses) - bar.n)

        detector = train_yolo(
            images,
            objects,
            dataset.class_names,
            choose_anchors(shapes),
            steps=steps,
            batch_size=BATCH_SIZE,
            size=size,
            seed=seed,
            progress=progress,
        )
    detector.save(save_to)
    report = detector.score(*held_out)
    if not quiet:
        print(report, f"Saved in {save_to}.", sep="\n")
    return Trained(detector, report, notes)


def _input_size(photos: list[LabelledPhoto], side: int) -> tuple[int, int]:
    """Return the whole number of cells, in pixels, that holds the shapes of most of the photos."""
    shapes = np.array([photo.size for photo in photos])
    typical = np.quantile(shapes / shapes.max(axis=1, keepdims=True), 0.8, axis=0)
    height, width = (ceil(round(share * side) / CELL_SIZE) or 1 for share in typical)
    return height * CELL_SIZE, width * CELL_SIZE


def _load(photos: list[LabelledPhoto], side: int) -> tuple[list[np.ndarray], list[Objects]]:
    """Return the photos shrunk to `side`, and their objects shrunk with them."""
    images = [read_photo(photo.path, side) for photo in photos]
    return images, [
        objects._replace(boxes=objects.boxes * np.tile(np.divide(image.shape[:2], size)[::-1], 2))
        for image, (_, size, objects) in zip(images, photos, strict=True)
    ]


def detect_photos(
    detector: Detector,
    photos: str | Path,
    draw_into: str | Path | None = None,
    score_threshold: float = 0.3,
) -> dict[Path, Detections]:
    """Return the detections in a photo, or in each photo of a folder, in its upright pixels.

    With `draw_into`, also write each photo into that folder at its own size, with the boxes drawn.
    No file is overwritten. An unreadable photo in a folder is reported and skipped.
    """
    source = Path(photos).expanduser()
    paths = list_photos(source) if source.is_dir() else [source]
    if not paths:
        raise FileNotFoundError(f"There are no photos in {source}.")
    outputs = {}
    if draw_into is not None:
        # The whole name is kept, so that a.png and a.jpg stay two pictures.
        outputs = {path: Path(draw_into).expanduser() / f"{path.name}.boxes.jpg" for path in paths}
    for output in outputs.values():
        if output.exists():
            raise FileExistsError(f"{output} exists already. Give another folder to draw into.")
    found = {}
    for path in paths:
        try:
            image = read_photo(path)
        except UnreadablePhoto as problem:
            if path == source:
                raise
            print(f"Skipped. {problem}")
            continue
        (found[path],) = detector.detect([image], score_threshold)
        if outputs:
            outputs[path].parent.mkdir(parents=True, exist_ok=True)
            with_boxes(image, found[path], detector.class_names).save(outputs[path], quality=92)
    return found


def with_boxes(image: np.ndarray, found: Detections, class_names: Sequence[str]) -> Image.Image:
    """Return the image, pixel for pixel, with labelled boxes whose lines suit its size."""
    picture = Image.fromarray(image)
    pen = ImageDraw.Draw(picture)
    line = max(round(max(picture.size) / 350), 1)
    font = ImageFont.load_default(max(7 * line, 10))
    for box, score, label in reversed(list(zip(*found, strict=True))):
        colour, text = COLOURS[label % len(COLOURS)], f"{class_names[label]} {score:.2f}"
        pen.rectangle(box.tolist(), outline=colour, width=line)
        corner = (box[0] + line, box[1])
        pen.rectangle(pen.textbbox(corner, text, font), fill=colour, outline=colour)
        pen.text(corner, text, "black", font)
    return picture
