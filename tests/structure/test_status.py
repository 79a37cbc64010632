from datetime import UTC, datetime, timedelta

import pytest

from ssg.testing import agent, notice, read, run, subagent, think, transcript, user

NOON = datetime(2026, 3, 31, 12, 0, tzinfo=UTC)
UNANSWERED = run("make", status=None)


@pytest.mark.parametrize(
    ("last", "status"),
    [(think("Hm"), "running"), (UNANSWERED, "running"), (run("ls"), "running"), ("Done", "completed")],
)
def test_where_the_log_does_not_say_a_turn_that_ends_in_a_step_is_unfinished(turn, last, status):
    assert turn("First.", last, finished=None).status == status


def test_the_log_has_the_last_word_on_whether_it_is_finished(turn):
    assert turn("Done", finished=False).status == "running"
    assert turn(run("ls"), finished=True).status == "completed"


def test_only_the_last_turn_can_be_unfinished(render):
    page = render(transcript(user("One"), agent(run("ls")), user("Two"), agent(run("ls")), finished=False))
    assert [turn.status for turn in page.turns[1::2]] == ["completed", "running"]


def test_a_queued_message_does_not_finish_the_turn_before_it(render):
    page = render(user("Go"), agent(UNANSWERED), user("And this", pending=True))
    assert (page.turns[1].status, page.calls[0].status) == ("running", "running")


def test_a_built_page_calls_the_turn_unfinished_and_is_not_live(turn):
    shown = turn(think("Hm"), UNANSWERED, finished=False)
    assert "unfinished" in shown.visible_text.lower()
    assert (shown.container.label, shown.container.folded) == ("2 steps", True)
    assert shown.page.select("[data-live]") == []


def test_a_call_with_no_result_is_running_only_in_the_unfinished_turn(render, turn):
    page = render(user("One"), agent(UNANSWERED), user("Two"), agent(UNANSWERED))
    assert [call.status for call in page.calls] == ["interrupted", "running"]
    assert turn(UNANSWERED, finished=True).calls[0].status == "interrupted"
    assert turn(UNANSWERED, "Done", finished=None).calls[0].status == "interrupted"


def test_a_subagent_whose_call_has_ended_is_not_running(turn):
    (call,) = turn(subagent("Look", agent(UNANSWERED)), "Done").calls
    assert [each.status for each in call.subagent.calls] == ["interrupted"]
    assert call.subagent.turns[-1].status != "running"


def test_a_call_is_completed_in_a_format_that_never_records_results(render, load):
    record = {"role": "assistant", "text": "Done", "segments": [{"type": "tool", "name": "ls"}]}
    assert [call.status for call in render(load({"role": "user", "content": "Go"}, record)).calls] == ["completed"]


def test_a_refused_call_is_declined_and_no_failure(turn):
    shown = turn(run("rm -r build", status="declined"), run("ls"))
    assert [call.status for call in shown.calls] == ["declined", "completed"]
    assert "declined" in shown.calls[0].summary.lower()
    assert shown.select(".failures") == []


@pytest.mark.parametrize("kind", ["error", "interrupted"])
def test_a_turn_that_failed_or_was_stopped_says_so(render, kind):
    page = render(user("Go"), agent(run("ls")), notice(kind, "It ended here"))
    assert page.rail == ["user", "agent"]
    assert (page.turns[1].status, page.turns[1].container.label) == (kind, "1 step")
    assert "It ended here" in page.turns[1].visible_text


def test_failures_are_counted_on_every_summary_above_them(turn):
    first = (read("a.py", failed=True), read("b.py"), run("make", failed=True))
    shown = turn(*first, think("Hm"), run("make", failed=True), run("ls"), "Done")
    assert shown.container.failures == 3
    assert [step.failures for step in shown.steps] == [2, 0, 1]
    assert shown.read_groups[0].failures == 1
    assert "3 failed" in shown.visible_text


def test_durations_come_from_the_logs_times_or_are_left_out(render):
    later = NOON + timedelta(seconds=42)
    timed = render(
        user("Go", time=NOON), agent(run("ls", started=NOON, ended=later), time=NOON), agent("Ok", time=later)
    )
    assert "42" in timed.turns[1].container.digest
    untimed = render(user("Go"), agent(think("Hm"), "Ok"))
    assert not any(character.isdigit() for character in untimed.turns[1].container.digest)
    assert untimed.select(".turn time") == []


@pytest.mark.parametrize(
    ("settings", "clock", "zone"), [({}, "12:00", "UTC"), ({"timezone": "Asia/Tokyo"}, "21:00", "JST")]
)
def test_times_are_labelled_with_their_zone(render, settings, clock, zone):
    (time,) = render(user("Go", time=NOON), **settings).select(".turn-header time")
    assert clock in time.get_text()
    assert zone in time.get_text()
    assert datetime.fromisoformat(time["datetime"]) == NOON
