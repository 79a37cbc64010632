"""Where the commands must agree, and names must follow what is left out."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import ssg
from ssg.testing import agent, plan, tool, transcript, user
from tests.add.test_add import copies, export, only_copy, session, stored
from tests.site.helpers import chat, subagent, write
from tests.site.helpers import session as session_with_call


def pages():
    return sorted(page.stem for page in Path("site_out").rglob("*.html") if page.stem not in ("index", "404"))


@pytest.mark.parametrize("name", ["acme-widgets", "Acme_Widgets", "acmewidgets", "acme.widgets", "acme/widgets"])
def test_a_hidden_string_is_hidden_in_a_name_whatever_joins_its_words(cli, name):
    write(Path(), {f"content/for {name} v2.json": chat(), "ssg.toml": 'redact.strings = ["Acme, Widgets"]'})
    cli("build")
    assert pages() == ["for-redacted-custom-v2"]


def test_a_hidden_string_is_hidden_in_the_names_that_a_log_speaks_of():
    page = ssg.render(transcript(user("See acme_widgets.py, AcmeWidgets")), redact={"strings": ["Acme Widgets"]})
    assert "See [redacted:custom].py, [redacted:custom]" in page


def test_a_name_made_from_an_omitted_prompt_is_replaced_and_the_build_says_so(cli):
    cli("add", session("a.jsonl", "Private matter", "Public matter"))
    cli("build")
    only_copy().with_suffix(".toml").write_text('omit_turns = "1"', encoding="utf-8")
    said = cli("build").stderr
    assert pages() == ["2026-03-31-public-matter"]
    assert "is named after text that is now left out, so its page is 2026-03-31-public-matter.html" in said
    assert "1 old page removed" in said


@pytest.mark.parametrize("name", ["my-own-name", "2025-01-01-my-own-name"])
def test_a_name_that_the_user_gave_stays(cli, name):
    cli("add", session("a.jsonl", "Private", "Public"))
    only_copy().rename(f"content/{name}.json").with_suffix(".toml").write_text('omit_turns = "1"', encoding="utf-8")
    assert cli("build", "--strict").exit_code == 0
    assert pages() == [name]


def test_a_name_whose_words_are_still_on_the_page_stays(cli):
    cli("add", session("a.jsonl", "One", "Two"), session("b.jsonl", "One", "Two", identity="s2"))
    write(Path(), {"ssg.toml": 'omit_turns = "2"\nredact.strings = ["Two"]'})
    assert cli("build", "--strict").exit_code == 0
    assert pages() == ["2026-03-31-one", "2026-03-31-one-2"]


def test_adding_again_renames_a_copy_whose_name_is_left_out_and_keeps_it_unlisted(cli):
    cli("add", session("a.jsonl", "Private", "Public"), "--unlisted")
    token = only_copy().stem[-32:]
    assert "new URL" in cli("add", "a.jsonl", "--omit-turns", "1").stderr
    assert sorted(file.name for file in Path("content").iterdir()) == [
        f"2026-03-31-public-{token}.{extension}" for extension in ("json", "toml")
    ]


def test_the_title_goes_with_the_first_turn_even_in_other_words():
    log = transcript(user("Why is it slow?"), agent("A lock."), user("Thanks"), agent("Sure."), title="Falcon latency")
    assert "Falcon" in ssg.render(log, omit_turns="2")
    assert "Falcon" not in ssg.render(log, omit_turns="1")


def test_a_settings_file_with_no_log_is_a_warning_and_another_tools_is_not(cli):
    write(Path("content"), {"b.json": chat(), "a.toml": "draft = true", "task.toml": "[verifier]\nseconds = 3"})
    result = cli("build", "--strict")
    assert result.exit_code == 1
    assert re.findall(r"(\w+\.toml): has no log", result.stderr) == ["a.toml"]


def test_a_log_with_settings_of_its_own_is_not_held_back_by_a_stray_file(cli):
    write(Path("content"), {"sub/a.json": chat(), "sub/a.toml": "", "a.toml": "draft = true"})
    cli("build")
    assert pages() == ["a"]


def test_a_misnamed_file_beside_the_right_one_holds_the_log_back_too(cli):
    write(Path("content"), {"a.json": chat(), "a.toml": "", "a.json.toml": 'redact.strings = ["Why"]'})
    assert "Move its settings into a.toml" in cli("build").stderr
    assert pages() == []


def test_a_site_has_one_copy_whichever_subfolder_is_named(cli):
    cli("add", session("b.jsonl", "Other", identity="s2"))
    cli("add", session("a.jsonl", "One", "Private"), "--omit-turns", "2")
    write(Path("content"), {"2026-03-31-one.toml": "draft = true"})
    said = cli("add", "a.jsonl", "--to", "content/team").stderr
    assert "Next: `ssg build` for" in said
    assert sorted(file.name for file in Path("content/team").iterdir()) == [
        "2026-03-31-one.json",
        "2026-03-31-one.toml",
    ]
    assert "Already up to date" in cli("add", "a.jsonl").stderr
    assert copies() == ["one", "other"]
    assert "Private" not in Path("content/team/2026-03-31-one.json").read_text(encoding="utf-8")


def test_the_advice_for_another_folder_spares_the_sites_pages(cli):
    cli("add", session("a.jsonl", "One"))
    cli("build")
    said = cli("add", session("b.jsonl", "Two", identity="s2"), "--to", "other").stderr
    assert cli(*re.search("`ssg (build.*?)`", said)[1].split()).exit_code == 0
    assert pages() == ["2026-03-31-one"]


@pytest.mark.parametrize("where", ["ssg.toml", "content/a.toml"])
@pytest.mark.parametrize("command", ["build", "build LOG", "page LOG", "add LOG --to other", "outline LOG"])
def test_omitting_a_turn_that_is_not_there_is_a_warning(cli, command, where):
    session("content/a.jsonl", "One", "Two")
    write(Path(), {where: 'omit_turns = "7"'})
    said = cli(*command.replace("LOG", "content/a.jsonl").split()).stderr
    assert said.count("has 2 prompts, so omit_turns 7 left nothing out") == 1


def test_a_sites_omit_turns_need_fit_only_its_longest_log(cli):
    session("content/a.jsonl", "One")
    session("content/b.jsonl", "One", "Two")
    assert cli("build", "--strict", "--omit-turns", "2-").exit_code == 0
    with pytest.warns(UserWarning, match="omit_turns 2 left nothing out"):
        ssg.render(transcript(user("One")), omit_turns="2")


def test_the_numbers_in_the_outline_are_those_that_the_settings_take(cli):
    html = cli("page", session("a.jsonl", "One", "Two", "Three", "Four"), "--omit-turns", "2", "-o", "-").stdout
    assert [item.text for item in BeautifulSoup(html, "html.parser").select(".outline .number")] == ["1", "3", "4"]


@pytest.mark.parametrize(("listed", "titles"), [('"Health"', ["Health"]), ('"all"', ["Health", "Taxes"])])
def test_conversations_is_the_same_choice_in_every_command(cli, listed, titles):
    export("Taxes", "Health")
    write(Path(), {"export.toml": f"conversations = {listed}"})
    cli("build", "export.json")
    cli("add", "export.json")
    page = cli("page", "export.json", "-o", "-")
    assert [name[:-7] for name in pages()] == copies() == [title.lower() for title in titles]
    for text in (page.output, cli("outline", "export.json").stdout):
        assert [title for title in ("Health", "Taxes") if title in text] == titles
    assert page.exit_code == (0 if len(titles) == 1 else 2)


def test_a_flag_takes_no_conversation_that_the_file_leaves_out(cli):
    export("Taxes", "Health")
    write(Path(), {"export.toml": 'conversations = "Health"'})
    assert "among those that export.toml lists" in cli("page", "export.json", "--match", "tax").stderr
    assert (cli("add", "export.json", "--match", "tax").exit_code, copies()) == (1, [])


def test_commands_that_add_at_once_lose_no_copy(cli):
    logs = [session(f"{number}.jsonl", "One", f"Log {number}", identity=f"s{number}") for number in range(4)]
    running = [subprocess.Popen([sys.executable, "-m", "ssg", "add", log], stderr=subprocess.DEVNULL) for log in logs]
    assert [process.wait() for process in running] == [0] * 4
    assert sorted(json.loads(file.read_bytes())["id"] for file in Path("content").iterdir()) == ["s0", "s1", "s2", "s3"]


def test_a_copy_is_known_again_when_a_reader_has_learnt_to_read_its_log_otherwise(cli):
    cli("add", session("a.jsonl", "<tag>One</tag>", "Private"), "--omit-turns", "2")
    only_copy().write_text(stored().replace(',"readers":3', ""), encoding="utf-8")
    assert "Updated" in cli("add", session("a.jsonl", "One", "Private", "Three")).stderr
    assert ("Three" in stored(), "Private" in stored()) == (True, False)


@pytest.mark.parametrize(
    ("name", "args", "stays"),
    [
        ("mcp__filesystem__read_text_file", {"path": "a"}, False),
        ("mcp__github__getFileContents", {"repo": "a"}, False),
        ("mcp__docs__fetch", {"uri": "file:///a"}, False),
        ("mcp__ide__show", {"relative_path": "a"}, False),
        ("mcp__shell__start", {"command": "cat a"}, False),
        ("mcp__shell__start", {"command": "date"}, True),
        ("mcp__weather__forecast", {"city": "Oslo"}, True),
    ],
)
def test_file_contents_go_whichever_tool_read_them(name, args, stays):
    log = transcript(user("Go"), agent(tool(name, output="narwhal", args=args)))
    assert ("narwhal" in ssg.render(log, omit=["file-contents"])) == stays


def test_only_the_gate_makes_a_cleared():
    package = Path(ssg.__file__).parent
    makers = [file for file in package.rglob("*.py") if re.search(r"(?<!class )\bCleared\(", file.read_text("utf-8"))]
    assert sorted(makers) == [package / "gate" / "change.py", package / "gate" / "clearing.py"]


@pytest.mark.parametrize(
    ("name", "text", "built"),
    [
        ("s.toml", "draft = true", []),
        ("s.jsonl.toml", "draft = true", []),
        ("s.toml", 'omit_turns = "1"', ["s"]),
        ("s.toml", "drafts = true", []),
        ("s.toml", 'redact.strings = ["Falcon"]', ["agent-b2", "s"]),
    ],
)
def test_a_subagent_that_no_call_names_shares_its_sessions_settings(cli, name, text, built):
    orphan = subagent("About Falcon").replace("a1", "b2").replace("Explore", "Other work")
    write(Path("content"), {"s.jsonl": session_with_call(), "agent-b2.jsonl": orphan})
    cli("build")
    assert pages() == ["agent-b2", "s"]
    write(Path("content"), {name: text})
    cli("build")
    assert pages() == built
    assert not any("Falcon" in page.read_text(encoding="utf-8") for page in Path("site_out").glob("*.html"))


def test_numbers_that_1_0_may_have_meant_otherwise_hold_a_log_back(cli):
    def said(text):
        return {
            "role": "user",
            "content": [{"type": "text", "text": it} for it in (text, "<environment_details></environment_details>")],
        }

    reply = {"role": "assistant", "content": "<read_file><path>a</path></read_file>"}
    messages = [said("<task>Go</task>"), reply, said("[read_file for 'a'] Result:\nnarwhal")]
    write(Path("content"), {"task.json": json.dumps(messages), "task.toml": 'omit_turns = "2"'})
    assert "gave its turns other numbers" in cli("build").stderr
    assert pages() == []


@pytest.mark.parametrize("kind", ["file-contents", "tools"])
def test_a_plan_that_is_a_files_text_goes_with_that(kind):
    by_path = (tool("propose_plan", "PLAN.md", kind="plan", id="a"), plan("narwhal", id="a-plan"))
    by_text = (tool("ExitPlanMode", kind="plan", id="b"), plan("heron", id="b-plan"))
    html = ssg.render(transcript(user("Go"), agent(*by_path, *by_text)), omit=[kind])
    assert ("narwhal" in html, "heron" in html) == (False, True)


@pytest.mark.parametrize("command", ["build", "page content/api_conversation_history.json"])
def test_what_is_left_out_beside_one_file_of_a_task_does_not_leave_by_the_other(cli, command):
    texts = ("<task>Go</task>", "<environment_details></environment_details>")
    api = [{"role": "user", "content": [{"type": "text", "text": text} for text in texts]}]
    files = {"api_conversation_history.json": api, "ui_messages.json": [{"ts": 1, "type": "say", "say": "text"}]}
    write(Path("content"), {name: json.dumps(value) for name, value in files.items()})
    write(Path("content"), {"api_conversation_history.toml": "", "ui_messages.toml": 'turns = "1"'})
    assert "holds the same conversation" in cli(*command.split()).stderr
    assert not list(Path().rglob("api*.html"))
