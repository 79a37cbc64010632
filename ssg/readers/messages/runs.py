"""What benchmarks write around a run's messages: tau-bench, tau2-bench, SWE-agent and NeMo Gym."""

from __future__ import annotations

from ssg.readers.common.facts import score_facts
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, dicts, dig, first, first_str


def runs_in(record: Record) -> list[Record]:
    """The record itself or, of tau2-bench's results, each simulation."""
    shared = {"model": dig(record, "info", "agent_info", "llm")}
    simulations = [shared | run for run in dicts(record.get("simulations")) if "task_id" in run]
    return simulations or [record]


def replay_config(record: Record) -> Record:
    """SWE-agent's settings, as an object or as JSON text. They hold keys, so only single fields are taken."""
    return as_dict(parse_json(record.get("replay_config")) or record.get("replay_config"))


def run_facts(record: Record, request: Record) -> Record:
    """`task`, `trial`, `score` and `verdict`."""
    reward = record["reward"] if "reward" in record else dig(record, "reward_info", "reward")
    task = first_str(record, "instance_id", "task_id") or first_str(request.get("metadata"), "instance_id")
    if not task and "responses_create_params" in record:
        task = first_str(record, "id", "_ng_task_index")
    facts = score_facts(reward, record.get("resolved"))
    if "reward_info" in record and facts["score"] is not None:  # To tau2-bench, all short of full marks is failure.
        facts["verdict"] = facts["verdict"] or "failed"
    return facts | {"task": task, "trial": first_str(record, "trial", "_ng_rollout_index")}


def run_cost(record: Record) -> object:
    """The agent's own. `user_cost` is that of the simulated user, and `total_cost` that of a whole batch."""
    return first(record, "agent_cost") or dig(record, "info", "model_stats", "instance_cost")
