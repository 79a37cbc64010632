"""Every privacy setting, crossed with the ways out of a change. Those of one log are in tests/gate."""

import json
import re
from pathlib import Path

import pytest

from tests.change.project import function
from tests.gate.sample import session
from tests.gate.test_every_way_out import ALWAYS, SETTINGS, all_that_left, command
from tests.site.helpers import TOKEN, write

CHANGE = ("--change", "--sessions", "logs", "--turns", "all")
WAYS = {
    "page": command("page", *CHANGE, "-o", "left/", "--report"),
    "markdown": command("page", *CHANGE, "-o", "left/a.md"),
    "review": command("review", *CHANGE, "--all"),
    "why": command("why", "heron.py", "--sessions", "logs"),
}


@pytest.fixture
def log(project):
    """The sample, whose last turn goes on to write a file."""
    code, last = f"{function('heron')}KEY = '{TOKEN}'\n", json.loads(session().splitlines()[-1])
    call = {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "heron.py", "content": code}}
    message = {"role": "assistant", "content": [call]}
    record = last | {"uuid": "w", "parentUuid": last["uuid"], "message": message, "timestamp": project.now.isoformat()}
    project.write("heron.py", code)
    project.commit("For wombat@sample-mail.org")
    write(Path(), {"logs/a.jsonl": f"{session()}{json.dumps(record)}\n", "hidden.txt": "Acme Widgets"})
    return Path("logs/a.jsonl")


def found_in(left, patterns):
    return [pattern for pattern in patterns if re.search(pattern, left, re.IGNORECASE)]


def test_without_settings_the_words_do_leave(cli, log):
    patterns = sorted({pattern for _, gone in SETTINGS.values() for pattern in gone})
    assert found_in(all_that_left(WAYS["page"](cli, log, None)), patterns) == patterns


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("setting", SETTINGS)
def test_what_a_setting_leaves_out_leaves_by_no_way(cli, log, setting, way):
    text, gone = SETTINGS[setting]
    write(Path(), {log.with_suffix(".toml"): text.replace("HIDDEN", Path("hidden.txt").absolute().as_posix())})
    left = all_that_left(WAYS[way](cli, log, None))
    assert ("Third, which always stays" in left) or (setting, way) in (("tools", "why"), ("tools", "markdown"))
    assert found_in(left, (*ALWAYS, *gone)) == []
