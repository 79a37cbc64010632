"""What a header takes from Aider's history: who spoke, which edits were made, and what they cost."""

import pytest

from ssg.model.places import numbered
from tests.readers.helpers import calls, prompts, read_one, save

START = "# aider chat started at 2026-09-01 10:00:00\n\n"
APPLIED = "> Applied edit to src/a.py  \n"


def history(tmp_path, text):
    return read_one(save(tmp_path / "history.md", (START + text).encode()), "aider")


def block(old, new, path="src/a.py", fences=("```", "```")):
    return f"{path}\n{fences[0]}python\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n{fences[1]}\n\n"


def edits(transcript):
    return [(call.status, each.action, each.added, each.removed) for call in calls(transcript) for each in call.changes]


@pytest.mark.parametrize("reply", [block("", "x = 1\n"), "src/a.py\n```\nx = 1\n```\n\n"])
@pytest.mark.parametrize(
    ("said", "action"),
    [
        ("", "update"),
        ("> Added src/a.py to the chat.  \n", "update"),
        ("> src/a.py  \n> Create new file? (Y)es/(N)o [Yes]: y  \n", "add"),
        ("> Allow creation of new file src/a.py? y  \n", "add"),
        ("> Creating empty file C:\\shop\\src\\a.py  \n", "add"),
        ("> Creating empty file /shop/mysrc/a.py  \n", "update"),
        ("> No files matched 'a.py'. Do you want to create /shop/src/a.py? (Y)es/(N)o [Yes]: y  \n", "add"),
    ],
)
def test_a_file_is_new_only_if_aider_says_that_it_makes_it(tmp_path, reply, said, action):
    transcript = history(tmp_path, f"{said}\n#### Go  \n\n{reply}{APPLIED}\n#### Again  \n\n{reply}{APPLIED}")
    assert edits(transcript) == [("completed", action, 1, 0), ("completed", "update", 1, 0)]


def test_a_failed_block_does_not_take_the_others_of_its_file_with_it(tmp_path):
    failure = (
        "> The LLM did not conform to the edit format.  \n> # 1 SEARCH/REPLACE block failed to match!\n\n"
        "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in src/a.py\n"
        "<<<<<<< SEARCH\nb\n=======\nB\n>>>>>>> REPLACE\n\n"
        "# The other 1 SEARCH/REPLACE block were applied successfully.  \n"
    )
    transcript = history(tmp_path, "#### Go  \n\n" + block("a\n", "A\nAA\n") + block("b\n", "B\n") + failure)
    assert edits(transcript) == [("completed", "update", 2, 1), ("error", "update", 1, 1)]


def test_a_block_may_stand_between_tags(tmp_path):
    reply = block("a\n", "```\n", fences=("<source>", "</source>"))
    assert edits(history(tmp_path, f"#### Go  \n\n{reply}{APPLIED}")) == [("completed", "update", 1, 1)]


def test_an_edit_whose_block_is_not_understood_still_names_its_file(tmp_path):
    [call] = calls(history(tmp_path, f"#### Go  \n\nDone.\n\n{APPLIED}"))
    assert [change.path for change in call.changes] == ["src/a.py"]


def test_the_cost_is_aiders_own_total_and_may_have_a_line_to_itself(tmp_path):
    turn = "#### Go  \n\n#### A heading\n" + block("a\n", "A\n") + "> Tokens: 2k sent, 9 received.\n"
    text = "".join(f"{turn}Cost: $0.02 message, ${total} session.  \n{APPLIED}\n" for total in ("0.02", "0.03"))
    transcript = history(tmp_path, text)
    assert (prompts(transcript), transcript.cost) == (["Go", "Go"], 0.03)
    assert edits(transcript) == [("completed", "update", 1, 1)] * 2


@pytest.mark.parametrize("sent", ["Rename it.  \n####   \n#### Then test.", "I added these files to the chat: a.py"])
def test_what_aider_sends_by_itself_is_no_prompt_but_keeps_its_number(tmp_path, sent):
    transcript = history(
        tmp_path, f"#### Go  \n\nRename it.\n\nThen test.\n\n#### {sent}  \n\nDone.\n\n#### Thanks  \n"
    )
    assert prompts(transcript) == ["Go", "Thanks"]
    assert max(number for number, _ in numbered(transcript.messages)) == 3


def test_a_mistyped_command_is_no_prompt(tmp_path):
    assert prompts(history(tmp_path, "#### /add/a.py  \n> Invalid command: /add/a.py  \n\n#### Go  \n")) == ["Go"]


def test_a_passage_that_is_now_cut_at_an_edit_does_not_take_the_anchor_of_the_whole(tmp_path):
    def anchor(reply):
        return history(tmp_path, f"#### Go  \n\nHere:\n\n{reply}{APPLIED}").messages[1].content[0].id

    assert anchor("") == anchor(block("a\n", "A\n")) != anchor(block("a\n", "A\n", fences=("<code>", "</code>")))


def test_a_note_on_failed_edits_is_read_to_its_end_though_a_line_in_it_ends_in_spaces(tmp_path):
    failure = (
        "> The LLM did not conform to the edit format.  \n> # 1 SEARCH/REPLACE block failed to match!\n\n"
        "## SearchReplaceNoExactMatch: This SEARCH block failed to exactly match lines in src/a.py\n"
        "<<<<<<< SEARCH\nb\n    \nc\n=======\nB\n>>>>>>> REPLACE\n\n"
        "# The other 1 SEARCH/REPLACE block were applied successfully.\n"
        "Just reply with fixed versions of the block above that failed to match.  \n"
    )
    transcript = history(tmp_path, "#### Go  \n\n" + block("a\n", "A\n") + block("b\n    \nc\n", "B\n") + failure)
    assert edits(transcript) == [("completed", "update", 1, 1), ("error", "update", 1, 3)]
