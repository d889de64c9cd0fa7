"""Progress bars that suit both a notebook and a script."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress_bar(items: Iterable[Any] | None = None, **options: Any) -> tqdm:
    """Return a `tqdm` bar with these options."""
    # A notebook shows standard error in red, like a fault; a script keeps its output for results.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    return tqdm(items, file=stream, mininterval=1, **options)
