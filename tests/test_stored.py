"""What users have stored still opens. `stored/` holds files just as a release wrote them.

`names.txt` lists what released notebooks take from each module, as their copies outlive an upgrade.
"""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from autograder.classroom.receipts import Receipts
from autograder.grading.folder import CourseFolder
from autograder.grading.records import load_record

STORED = Path(__file__).with_name("stored")
NAMES = dict(line.split(": ") for line in (STORED / "names.txt").read_text("utf-8").splitlines())


def test_a_course_folders_records_open():
    folder = CourseFolder.around(STORED / "format1")
    lesson = load_record(folder, "week1", "bo").notebooks[0]
    assert sum(mark.points for mark in lesson.marks) == 7
    assert lesson.marks[0].verdict.mistake == "first position not counted"
    assert Receipts.load(folder, "week1").students["bo"].lms == "plain"


def test_a_course_folders_nbgrader_config_loads():
    load = "PyFileConfigLoader('nbgrader_config.py').load_config().CourseDirectory.course_id"
    code = f"from traitlets.config.loader import PyFileConfigLoader\nprint({load})"
    shown = subprocess.check_output([sys.executable, "-c", code], cwd=STORED / "format1")
    assert shown.strip() == b"cnn-course"


@pytest.mark.parametrize("module", NAMES)
def test_released_notebooks_find_what_they_use(module):
    assert not set(NAMES[module].split()) - set(dir(importlib.import_module(module)))
