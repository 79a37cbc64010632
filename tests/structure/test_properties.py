"""What holds for any conversation. Each text, call and thought carries a number of its own, so none can stand in."""

import re
from itertools import count, groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from ssg.testing import agent, ask, notice, plan, read, render, run, say, subagent, think, tool, transcript, user

STATUSES = st.sampled_from(["completed", "completed", "error", "interrupted", "declined", None])
STEPS = ["thought", "thought", "read", "read", "read", "run", "bare", "subagent"]
TEXTS = ["short", "colon", "long", "final", "plan"]
RAIL = ["prompt", "compaction", "question"]
NOTHING = ["empty", "new-message"]


def events(*more):
    kinds = st.sampled_from([*STEPS, *TEXTS, *RAIL, *NOTHING, *more])
    return st.lists(st.tuples(kinds, STATUSES, st.sampled_from(["a.py", "b.py", ""])), min_size=6, max_size=30)


EVERYTHING = events("task", "error", "interrupted", "pending", "unordered")
DISPLAY = st.fixed_dictionaries(
    {"layout": st.sampled_from(["answers", "timeline"]), "thoughts": st.sampled_from(["folded", "long", "full"])}
)


def conversation(happenings, finished=None):
    """The transcript of a list of events, and the marks of its texts and the names of its calls, in order."""
    messages, parts, marks, calls, numbers = [user("Go")], [], [], [], count()
    for kind, status, path in [*happenings, ("new-message", None, "")]:
        mark = f"mark{next(numbers)}z"
        part = {
            "thought": think(f"A thought\n\n{mark}"),
            "empty": think(" "),
            "short": say(mark),
            "colon": say(f"{mark}:"),
            "long": say(mark + " word" * 110),
            "final": say(mark, final=True),
            "plan": plan(f"A plan\n\n{mark}"),
            "read": tool(mark, path, "content", kind="read", status=status),
            "run": tool(mark, "make", "output", kind="run", status=status),
            "bare": tool(mark, status=status),
            "subagent": subagent("Look", agent(read("a.py"), run("ls", status=status), mark), status=status),
            "question": ask("Which?", mark),
        }.get(kind)
        if kind in ("thought", "subagent", "prompt", "pending", "task", *TEXTS):
            marks.append(mark)
        if part:
            parts.append(part)
            calls += [part.tool_name] if hasattr(part, "tool_name") else []
            continue
        messages += [agent(*parts, unordered=kind == "unordered")] if parts else []
        parts = []
        if kind in ("prompt", "pending"):
            messages.append(user(mark, pending=kind == "pending"))
        elif kind not in ("new-message", "unordered"):
            messages.append(notice(kind, mark if kind == "task" else ""))
    return transcript(*messages, finished=finished), marks, calls


@settings(max_examples=60)
@given(EVERYTHING, DISPLAY)
def test_no_text_or_call_is_lost_or_doubled(happenings, display):
    whole, marks, calls = conversation(happenings)
    page = render(whole, **display)
    places = page.select(".prompt, .answer, .narration, .thinking-text, .notice[data-kind=task]")
    assert sorted(re.findall(r"mark\d+z", " ".join(place.get_text() for place in places))) == sorted(marks)
    assert [call.name for call in page.calls] == calls


@settings(max_examples=60)
@given(events())
def test_the_count_equals_the_runs(happenings):
    kinds = [kind for kind, _, _ in happenings if kind not in NOTHING]
    sorts = ["thinking" if kind == "thought" else "tools" if kind in STEPS else kind for kind in kinds]
    turns = [list(group) for on_rail, group in groupby(sorts, key=RAIL.__contains__) if not on_rail]
    runs = [[sort for sort, _ in groupby(turn) if sort not in TEXTS] for turn in turns]

    shown = [turn for turn in render(conversation(happenings)[0]).turns if turn.role == "agent"]
    assert [[step.kind for step in turn.steps] for turn in shown] == runs
    assert [int(turn.container.label.split()[0]) if turn.container else 0 for turn in shown] == list(map(len, runs))


@settings(max_examples=30)
@given(events())
def test_a_timeline_keeps_the_order_of_all_text(happenings):
    whole, marks, _ = conversation(happenings)
    places = render(whole, layout="timeline").select(".prompt, .answer, .thinking-text")
    assert re.findall(r"mark\d+z", " ".join(place.get_text() for place in places)) == marks


@settings(max_examples=80)
@given(
    EVERYTHING,
    DISPLAY,
    st.sampled_from([None, True, False]),
    st.lists(st.sampled_from(["thinking", "tool-output", "file-contents", "tools"]), max_size=2),
)
def test_every_page_passes_check(happenings, display, finished, omit):
    render(conversation(happenings, finished)[0], omit=omit, **display).check()
