"""What judging yields, and what the grader asks of anything that can be judged."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

from autograder.checks.running import Job, Result
from autograder.checks.wording import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# "answered" is all that a student's copy of a class's quiz can know.
Status = Literal["passed", "not attempted", "wrong", "error", "answered"]


@dataclass(frozen=True)
class Verdict:
    """A judgement. `vars(verdict)` is plain data, and holds nothing of the hidden cases' numbers.

    `evidence` is what the key needs to draw the failure. `stood_in` names the prerequisites whose
    references it took to pass.
    """

    exercise: str
    status: Status
    message: str
    mistake: str = ""
    cases: dict[str, bool] = field(default_factory=dict)
    table: str = ""
    evidence: Any = None
    stood_in: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.status == "passed"


class Key(Protocol):
    """An answer key: it hands out a job, and judges the result."""

    @property
    def job(self) -> Job: ...

    def prepare(self) -> None:
        """Do now whatever slow work judging will need."""

    def retry(self, result: Result) -> Job | None:
        """Return the job that tries a failed answer with references for its prerequisites."""

    def judge(self, result: Result) -> Verdict: ...

    def figure(self, verdict: Verdict) -> "Figure | None": ...


def mark(key: Key, run: Callable[[Job], Result]) -> Verdict:
    """Judge an answer as written and, if it fails, with references for its prerequisites."""
    result = run(key.job)
    first = key.judge(result)
    if first.passed or (retry := key.retry(result)) is None:
        return first
    second = key.judge(run(retry))
    if second.passed:
        note = (
            f"It passes with the course's {listing(retry.needs)} in place of yours, and earns its "
            f"points. Go back to {listing(retry.needs)}: the fault is there."
        )
        if first.status == "error":
            note += f" With yours:\n{first.message}"
        return replace(second, message=f"{second.message}\n{note}", stood_in=retry.needs)
    # A learner's prerequisite may take extra arguments, which the reference then refuses.
    return first if second.status == "error" and first.status == "wrong" else second
