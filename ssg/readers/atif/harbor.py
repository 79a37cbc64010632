"""Harbor's folders. A trial keeps its trajectory in `agent/`, and its result, which ATIF has no place for, above."""

from __future__ import annotations

from ssg.readers.common.facts import score_facts
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_float, dig, first_str

_RESULT_KEYS = {"trial_name", "n_total_trials"}
_BESIDE_RESULT = ("config.json", "lock.json")


def is_harbor_file(log: Log) -> bool:
    """Whether this is the result, settings or reward of a trial or a job."""
    if log.filename == "result.json":
        return bool(log.first_record.keys() & _RESULT_KEYS)
    if log.filename in _BESIDE_RESULT:
        return bool(log.first_record_of("result.json").keys() & _RESULT_KEYS)
    return log.folder_name == "verifier" and log.filename in ("reward.json", "ctrf.json") and bool(_trial(log))


def _trial(log: Log) -> Record:
    """A trial of several steps has a folder for each, under `steps/`."""
    results = (log.first_record_of(name) for name in ("../result.json", "../../../result.json"))
    return next((result for result in results if "trial_name" in result), {})


def trial_facts(log: Log) -> Record:
    """What the result says of the trajectory in `log`. Its other fields hold local paths and settings."""
    if log.folder_name != "agent":
        return {}
    log.allow("../result.json")
    if not (trial := _trial(log)):
        return {}
    rewards = as_dict(dig(trial, "verifier_result", "rewards"))
    reward = next(iter(rewards.values())) if len(rewards) == 1 else rewards.get("reward")
    facts = score_facts(reward) | {"task": first_str(trial, "task_name"), "trial": first_str(trial, "trial_name")}
    cost = as_float(dig(trial, "agent_result", "cost_usd"))
    return {name: value for name, value in (facts | {"cost": cost or None}).items() if value is not None}
