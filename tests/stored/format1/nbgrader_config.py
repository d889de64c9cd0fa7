"""nbgrader's settings for this course."""

import os
from pathlib import Path

from autograder.authoring.release import PREPROCESSORS
from autograder.grading.nbgrader_adapter import route_autograde

c = get_config()  # noqa: F821
root = Path(__file__).resolve().parent
c.CourseDirectory.root = str(root)
c.CourseDirectory.course_id = "cnn-course"

# nbgrader's own steps, except that a quiz's answer is released as a blank.
c.GenerateAssignment.preprocessors = PREPROCESSORS

# Hidden tests draw their numbers from this file. Keep it from students.
os.environ["CNN_COURSE_SECRET_FILE"] = str(root / ".course" / "secret")

# `nbgrader autograde` and formgrader's button run `cnn-course grade`, with these options.
route_autograde(root, options=[])
