"""Facts about a run that many formats state alike: its score, its repository."""

from __future__ import annotations

from typing import Any

from ssg.model import Verdict
from ssg.readers.common.values import Record, as_float, first_str

_TOLERANCE = 1e-6


def score_facts(reward: Any, passed: Any = None) -> Record:
    """`score` and `verdict`. Unless the log says whether the run `passed`, only a reward of 1 or 0 is a verdict."""
    score = float(reward) if isinstance(reward, bool) else as_float(reward)
    if not isinstance(passed, bool) and score is not None:
        passed = True if abs(score - 1) <= _TOLERANCE else False if score == 0 else None
    verdict: Verdict | None = "passed" if passed is True else "failed" if passed is False else None
    return {"score": score, "verdict": verdict}


def git_facts(git: Any) -> Record:
    """`branch` and `project`. Of the remote's address, which may hold a password, only the last word is kept."""
    address = first_str(git, "repository_url").partition("?")[0].replace("\\", "/").rstrip("/")
    name = address.rpartition("/")[2].rpartition(":")[2].removesuffix(".git")
    branch = first_str(git, "branch").strip()
    return {"branch": "" if branch == "HEAD" else branch, "project": "" if "@" in name else name}
