"""What release 1.1 stored opens whole, and what it withheld stays withheld. `released-1.1/` was written by it."""

import json
import os
import shutil
from pathlib import Path

import pytest

import ssg
from tests.add.test_add import copies, only_copy, session, stored
from tests.readers.test_current_releases import request
from tests.share.fixtures import github, origin, sealed  # noqa: F401
from tests.site.helpers import chat, write

RELEASED = Path(__file__).with_name("released-1.1")


@pytest.fixture
def site(cli):
    """It has the copy of one log, with a cut and a hidden string, and lists another whose copy was deleted."""
    shutil.copytree(RELEASED / "content", "content")
    shutil.copy(RELEASED / "added", ".ssg-added")


def test_a_copy_opens_whole(site):
    written = json.loads(only_copy().read_bytes())
    del written["added"]
    opened = json.loads(ssg.dumps(ssg.load(only_copy())))
    del opened["messages"][2]["content"][0]["id"]  # Reading gives the mark of a cut prompt an anchor, as 1.1 did too.
    assert opened == written


def test_a_copy_is_found_and_shows_no_more_and_a_deleted_one_stays_deleted(cli, site):
    session("logs/b.jsonl", "Deleted", identity="b")
    log = session("logs/c.jsonl", "Three", "Wren", "Falcon", "Grown", identity="c")
    assert "hides a string that no setting on this machine names" in cli("add", "logs").stderr
    write(Path("logs"), {"c.toml": 'redact.strings = ["Falcon"]'})
    cli("add", "logs")
    assert (copies(), "Grown" in stored()) == (["three"], True)
    shown = stored() + cli("page", log, "-o", "-").stdout
    assert [word for word in ("Wren", "Falcon", "Pondering") if word in shown] == []


def notebook_chat(*later):
    """An export of VS Code. `released-1.1/notebook.json` is its copy, with the second call of its second turn cut."""
    made = {"name": "edit_notebook_file", "arguments": json.dumps({"filePath": "/w/a.ipynb", "newCode": "Wren = 1"})}
    shown = {"kind": "toolInvocationSerialized", "toolId": "copilot_editNotebook", "isComplete": True}
    edited = {"kind": "notebookEditGroup", "uri": {"path": "/w/a.ipynb"}}
    edit = request("Edit it", shown, edited, result={"metadata": {"toolCallRounds": [{"toolCalls": [made]}]}})
    return {"creationDate": 1, "requests": [request("Hello"), *(later or [edit, request("Thanks")])]}


def test_an_export_with_no_id_finds_its_copy_and_a_cut_whose_anchor_is_gone_takes_its_turn(cli):
    write(Path("content"), {"hello.json": (RELEASED / "notebook.json").read_text("utf-8")})
    write(Path(), {"chat.json": json.dumps(notebook_chat())})
    for _ in range(2):
        assert "Still withheld, as before: turns 2." in cli("add", "chat.json").stderr
        assert (len(copies()), "Thanks" in stored(), "Wren" in stored()) == (1, True, False)
    assert "Wren" not in cli("page", "chat.json", "-o", "-").stdout


def test_a_cut_of_a_turn_that_was_rewound_does_not_take_the_turn_in_its_place(cli):
    write(Path("content"), {"hello.json": (RELEASED / "notebook.json").read_text("utf-8")})
    write(Path(), {"chat.json": json.dumps(notebook_chat(request("Quail")))})
    assert "as after a rewind" in cli("add", "chat.json").stderr
    assert "Quail" in cli("page", "chat.json", "-o", "-").stdout


@pytest.fixture
def share(cli, github):  # noqa: F811
    folder = Path(os.environ["SSG_DATA_DIR"])
    folder.mkdir(exist_ok=True)
    (share,) = json.loads(Path(shutil.copy(RELEASED / "shares.json", folder)).read_bytes())["shares"]
    name = share["link"].rpartition("/")[2]
    github.gists[name] = {"id": name, "html_url": share["link"], "files": {}, "public": False}
    github.gists[name]["owner"] = {"login": github.login}
    return share


def test_a_link_with_a_cut_whose_anchor_is_gone_is_held_back_until_that_is_forgotten(cli, share):
    share["record"]["receipt"]["cut"] = ["p0123456789"]
    listed = Path(os.environ["SSG_DATA_DIR"], "shares.json")
    listed.write_text(json.dumps(json.loads(listed.read_bytes()) | {"shares": [share]}), encoding="utf-8")
    log = session("a.jsonl", "One", "Quail", "Falcon", identity="a")
    write(Path(), {"a.toml": 'redact.strings = ["Falcon"]'})
    assert "has lost its anchor" in cli("share", log, "--yes").stderr
    cli("forget", log, "--only", "cuts", "--yes")
    assert cli("share", log, "--yes").stdout.strip() == share["link"]


def test_a_link_is_kept_and_shows_no_more(cli, github, share):  # noqa: F811
    log = session("a.jsonl", "One", "Quail", "Falcon", "Grown", identity="a")
    assert "Quail" not in cli("page", log, "-o", "-").stdout
    assert "Hide the same strings here" in cli("share", log, "--yes").stderr
    write(Path(), {"a.toml": 'redact.strings = ["Falcon"]'})
    assert cli("share", log, "--yes").stdout.strip() == share["link"]
    assert [word for word in ("Grown", "Quail", "Falcon") if word in repr(github.gists)] == ["Grown"]


def test_its_branch_takes_a_new_page_and_loses_one_only_by_force(cli, origin):  # noqa: F811
    write(Path("content"), {"a.json": chat(), "b.json": chat()})
    cli("publish", "--yes")
    origin.commit_by_hand(".ssg-branch", (RELEASED / "branch").read_text("utf-8"))
    origin.commit_by_hand("robots.txt", "By hand")
    shutil.rmtree(os.environ["SSG_DATA_DIR"])
    Path("content/b.json").rename("b.json")
    assert "b.html" in cli("publish", "--yes").stderr.splitlines()[-1]
    Path("b.json").rename("content/b.json")
    write(Path("content"), {"c.json": chat()})
    assert cli("publish", "--yes").exit_code == 0
    assert {"b.html", "c.html", "robots.txt"} <= set(origin.files())
