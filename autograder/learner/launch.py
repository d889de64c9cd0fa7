"""Opening JupyterLab on a work folder."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from autograder.learner.workfolder import WELCOME, WorkFolder

# These hide nbgrader's tools for instructors, one of which edits what the grader reads of a cell.
SETTINGS = Path(__file__).with_name("jupyter")


def open_jupyterlab(work: WorkFolder) -> int:
    """Run JupyterLab until it is shut down, and return its exit code."""
    environment = {
        **os.environ,
        # So that its terminals find `cnn-course` and its kernel is ours, activated or not.
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")]),
        "JUPYTER_PREFER_ENV_PATH": "1",
        "JUPYTER_CONFIG_PATH": os.pathsep.join(
            filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(SETTINGS)])
        ),
    }
    command = [
        sys.executable,
        "-P",
        "-m",
        "jupyterlab",
        f"--LabApp.default_url=/lab/tree/{WELCOME}",
        # Its address is still shown, without forty lines on extensions around it.
        "--ServerApp.log_level=ERROR",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=work.root, env=environment) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:
                # JupyterLab got the same Ctrl-C, and asks whether to shut down.
                continue
