"""Carrying a learner's answers and own cells from an older lesson into a newer one."""

import re
from collections import defaultdict
from copy import deepcopy

from nbformat import NotebookNode, v4

TASK_CHANGED = (
    "**This task has changed since you answered it.** It now reads:\n\n```python\n{}\n```"
)


def merged(mine: NotebookNode, given: NotebookNode | None, latest: NotebookNode) -> NotebookNode:
    """Return `latest` with everything that the learner wrote since they were `given` the lesson.

    A cell is the learner's if neither version of the lesson has its text. An answer takes its
    stub's place, and an edited cell its original's, unless the lesson changed that too. Any other
    cell follows the lesson's cell that it followed before.
    """
    cells = deepcopy(latest.cells)
    old_texts = {cell.source for cell in given.cells} if given else set()
    notes: dict[int, NotebookNode] = {}
    after: dict[int, list[NotebookNode]] = defaultdict(list)
    taken: set[int] = set()
    place = 0
    for cell in deepcopy(mine.cells):
        if not cell.source.strip():
            continue
        counterpart = _counterpart(cell, latest.cells, taken)
        if counterpart is None:
            if cell.source not in old_texts:
                after[place].append(_as_ordinary(cell))
            continue
        place, original = counterpart, latest.cells[counterpart]
        taken.add(place)
        lesson_changed = original.source not in old_texts
        if cell.source in old_texts and cell.source != original.source:
            continue
        if cell.source != original.source and lesson_changed:
            if not _is_answer(original):
                after[place].append(_as_ordinary(cell))
                continue
            notes[place] = v4.new_markdown_cell(TASK_CHANGED.format(original.source))
        kept = {key: cell[key] for key in ("source", "outputs", "execution_count") if key in cell}
        cells[place].update(kept)

    own_texts = {cell.source for cell in mine.cells}
    result = []
    for place, cell in enumerate(cells):
        if place in notes and notes[place].source not in own_texts:
            result.append(notes[place])
        result += [cell, *after[place]]
    metadata = {**mine.metadata, **latest.metadata}
    return v4.new_notebook(cells=result, metadata=metadata)


def _is_answer(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def _counterpart(cell: NotebookNode, lesson: list[NotebookNode], taken: set[int]) -> int | None:
    """Return the place of the lesson's cell that `cell` is a copy or an edit of."""
    free = [
        i for i, other in enumerate(lesson) if i not in taken and other.cell_type == cell.cell_type
    ]
    for place in free:
        if cell.source == lesson[place].source or cell.get("id") == lesson[place].id:
            return place
    # Other editors drop ids and metadata; an answer is still known by the name that it defines.
    for place in free:
        name = re.escape(lesson[place].metadata.get("nbgrader", {}).get("grade_id", ""))
        if _is_answer(lesson[place]) and re.search(rf"(?m)^(def {name}\(|{name}\s*=)", cell.source):
            return place
    return None


def _as_ordinary(cell: NotebookNode) -> NotebookNode:
    """Return the cell with a new id and no grading metadata, so that it clashes with nothing."""
    for key in ("nbgrader", "deletable", "editable"):
        cell.metadata.pop(key, None)
    cell["id"] = v4.new_raw_cell().id
    return cell
