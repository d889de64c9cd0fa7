"""Install the course into `.venv` beside this file, then run it. Needs only Python 3.11 or later.

python bootstrap.py start    opens the course; any other cnn-course command works too
python bootstrap.py test     runs the tests
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")


def install(for_tests: bool) -> None:
    """Install once for each version of `pyproject.toml`, so that later runs work offline."""
    version = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamps = {dev: VENV / f"installed-{version}{'-dev' * dev}" for dev in (False, True)}
    if stamps[for_tests].exists() or stamps[True].exists():
        return
    print("Installing into .venv. This takes a few minutes, once.", file=sys.stderr)
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit("This Python cannot make a virtual environment. On Debian, install python3-venv.")
    command = [PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[dev]" if for_tests else "."]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(
            "The installation failed; pip's message is above. If it found no TensorFlow, there is "
            "none for this Python or this computer: see Install in docs/learners.md."
        )
    stamps[for_tests].touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    install(testing)
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    # Ctrl-C reaches the child as well, and is the child's to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PROGRAMS / "cnn-course"), *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
