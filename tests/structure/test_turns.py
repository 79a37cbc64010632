import pytest

from ssg.testing import agent, ask, notice, read, run, think, transcript, user


def test_all_that_the_agent_does_between_two_prompts_is_one_turn(render):
    page = render(user("One"), agent(think("Hm")), agent(run("ls")), agent("Done"), user("Two"), agent("Again"))
    assert page.rail == ["user", "agent", "user", "agent"]
    assert [turn.answers for turn in page.turns[1::2]] == [["Done"], ["Again"]]
    assert len(page.turns[1].select(".turn-header")) == 1


@pytest.mark.parametrize("parts", [(run("ls"),), (run("ls"), "Done")])
def test_a_turn_may_start_with_a_tool_or_have_only_tools(turn, parts):
    assert turn(*parts).container.label == "1 step"


def test_a_conversation_may_start_with_the_agent(render):
    assert render(agent("Hello"), user("Hi")).rail == ["agent", "user"]


def test_messages_that_only_carry_results_are_invisible(render, load):
    def call(key):
        return [
            {
                "role": "assistant",
                "content": [{"type": "tool-call", "tool_call_id": key, "tool_name": "ls", "args": {}}],
            },
            {"role": "tool", "content": [{"type": "tool-result", "tool_call_id": key, "result": "a.py"}]},
        ]

    page = render(load({"role": "user", "content": "Go"}, *call("1"), *call("2")))
    assert page.rail == ["user", "agent"]
    assert [len(step.calls) for step in page.steps] == [2]


def test_a_message_typed_mid_turn_ends_the_turn(render):
    page = render(user("Go"), agent(run("ls")), user("Wait"), agent(run("pwd"), "Done"))
    assert page.rail == ["user", "agent", "user", "agent"]
    assert [turn.container.label for turn in page.turns[1::2]] == ["1 step", "1 step"]


def test_an_answered_question_goes_on_the_rail_and_ends_the_turn(render):
    page = render(user("Go"), agent(run("ls"), ask("Which one?", "The red one"), run("pwd"), "Done"))
    assert page.rail == ["user", "agent", "question", "agent"]
    assert "Which one?" in page.visible_text
    assert "The red one" in page.visible_text
    assert [call.name for call in page.calls] == ["Bash", "AskUserQuestion", "Bash"]


def test_a_question_on_its_own_makes_no_empty_turn(render):
    assert render(user("Go"), agent(ask("Which?", "Red")), agent("Done")).rail == ["user", "question", "agent"]


def test_a_question_without_an_answer_is_an_ordinary_call(turn):
    assert [len(step.calls) for step in turn(run("ls"), ask("Which?")).steps] == [2]


@pytest.mark.parametrize("kind", ["compaction", "command", "shell", "session", "info"])
def test_a_notice_goes_on_the_rail_and_ends_the_turn(render, kind):
    page = render(user("Go"), agent(run("ls")), notice(kind), agent(run("pwd"), "Done"))
    assert page.rail == ["user", "agent", kind, "agent"]


def test_a_background_tasks_notice_stands_among_the_steps_and_is_not_one(render):
    page = render(user("Go"), agent(think("Hm")), notice("task", "Build ended"), agent(run("ls"), "Done"))
    assert page.rail == ["user", "agent"]
    assert page.turns[1].flow == ["thinking", "task", "tools", "answer"]
    assert page.turns[1].container.label == "2 steps"
    assert "Build ended" in page.turns[1].container.text


def test_a_background_tasks_notice_makes_no_container(render):
    page = render(user("Go"), agent("Started"), notice("task", "Build ended"), agent("Done"))
    assert page.turns[1].container is None
    assert page.turns[1].flow == ["answer", "task", "answer"]


def test_a_queued_message_shows_once_as_pending(render):
    page = render(user("Go"), agent("Done"), user("And then this", pending=True))
    assert [(turn.role, turn.status) for turn in page.turns] == [
        ("user", ""),
        ("agent", "completed"),
        ("user", "pending"),
    ]
    assert [turn.prompt for turn in page.turns].count("And then this") == 1


def test_two_prompts_in_a_row_are_two_turns(render):
    assert [turn.prompt for turn in render(user("One"), user("Two")).turns] == ["One", "Two"]


def test_a_message_with_nothing_to_show_makes_no_turn(render):
    assert render(user("One"), agent(think(" "), ""), user("Two"), agent(read("a.py"))).rail == [
        "user",
        "user",
        "agent",
    ]


def test_a_background_tasks_notice_is_not_how_a_turn_ended(render):
    task = notice("task", "Build ended")
    done = render(user("Go"), agent(run("ls"), "Done"), task).turns[1]
    assert (done.status, done.flow) == ("completed", ["tools", "task", "answer"])
    assert "Build ended" in done.container.text
    assert render(user("Go"), agent(run("ls")), notice("error"), task).turns[1].status == "error"
    assert render(transcript(user("Go"), agent(run("ls")), task, finished=False)).turns[1].status == "running"
