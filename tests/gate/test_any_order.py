"""Any order of decisions, commands and kills: nothing that was withheld is in what leaves afterwards."""

import os
import random
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import tomlkit

import ssg
from tests.add.test_add import session
from tests.share.fixtures import git
from tests.site.helpers import chat, everything_in, write

ROUNDS = 8
FIRST_TURNS = 9


class Killed(BaseException):
    """No handler in ssg takes this, so the command gets no further than a killed one."""


class User:
    """Has one session, in which each prompt names a bird of its own, and remembers which birds are withheld."""

    def __init__(self, cli, github, origin, monkeypatch, seed):
        self.cli, self.github, self.origin, self.monkeypatch = cli, github, origin, monkeypatch
        self.random = random.Random(seed)
        self.birds, self.withheld, self.is_draft = [f"bird{number}x" for number in range(FIRST_TURNS)], set(), False
        self.log, self.edited = Path("logs/a.jsonl"), set()
        self.has_left = self.was_killed = False
        self.write_log()
        write(Path(), {"content/other.json": chat()})
        github.open_pull("main")

    def write_log(self):
        session(self.log, *(f"On {bird}" for bird in self.birds))

    def copies(self):
        return [file for file in Path("content").glob("*.json") if file.stem != "other"]

    def decide(self, key, value):
        """Beside the log or beside its copy, with all that the file says already."""
        file = self.random.choice([self.log, *self.copies()]).with_suffix(".toml")
        table = tomlkit.parse(file.read_text("utf-8") if file.exists() else "").unwrap()
        if key == "strings":
            table.setdefault("redact", {}).setdefault(key, []).append(value)
        else:
            table[key] = value if key == "draft" else [*table.get(key, []), value]
        file.write_text(tomlkit.dumps(table), encoding="utf-8")

    def a_turn(self):
        """Withhold one that every copy has and that still shows, so that no earlier decision covers for this one."""
        number = self.random.choice(
            [it for it in range(FIRST_TURNS) if self.birds[it] not in self.withheld | self.edited]
        )
        self.withheld.add(self.birds[number])
        return number + 1

    def hide(self):
        self.decide("strings", self.birds[self.a_turn() - 1])

    def omit(self):
        self.decide("omit_turns", self.a_turn())

    def cut(self):
        self.decide("cut", ssg.load(self.log).messages[2 * (self.a_turn() - 1)].id)

    def draft(self):
        if self.random.random() < 0.3:
            self.decide("draft", True)
            self.is_draft = True

    def edit(self):
        bird = [it for it in self.birds[:FIRST_TURNS] if it not in self.withheld | self.edited][-1]
        for copy in self.copies():
            copy.write_text(copy.read_text("utf-8").replace(bird, "it"), encoding="utf-8")
            self.edited.add(bird)

    def grow(self):
        self.birds.append(f"bird{len(self.birds)}x")
        self.write_log()

    def rename(self):
        old, self.log = self.log, self.log.with_stem(self.log.stem + "r")
        old.rename(self.log)
        if old.with_suffix(".toml").exists():
            old.with_suffix(".toml").rename(self.log.with_suffix(".toml"))

    def add(self):
        if self.run("add", self.log):
            self.check(everything_in("content").decode(), is_sent=False)

    def add_without_a_turn(self):
        before = set(self.withheld)
        if not self.run("add", self.log, "--omit-turns", self.a_turn(), may_be_killed=False):
            self.withheld = before

    def share(self, *flags):
        source, to = self.random.choice([self.log, *self.copies()]), self.random.choice(["gist", "pr", "pages"])
        before = self.out()
        is_sent = self.run("share", source, "--to", to, "--yes", *flags, may_be_killed=not flags)
        self.check("\n".join(self.out() - before))
        return is_sent

    def share_without_a_turn(self):
        before = set(self.withheld)
        if not self.share("--omit-turns", self.a_turn()):
            self.withheld = before

    def publish(self):
        before = self.out()
        if self.run("publish", "--yes"):
            self.check("\n".join(self.on_branch()), with_edits=False)
            self.check(everything_in("content").decode(), is_sent=False)
        self.check("\n".join(self.out() - before))

    def run(self, *words, may_be_killed=True):
        with suppress(Killed), self.perhaps_killed(may_be_killed and self.random.random() < 0.3):
            result = self.cli(*words)
            # A kill while a copy is renamed may leave settings with no copy, and they hold the site back.
            has_stray = self.was_killed and "has no log of the same name" in result.output
            assert result.exit_code == 0 or self.is_draft or self.edited or has_stray, result.output
            return result.exit_code == 0
        self.was_killed = True
        return False

    @contextmanager
    def perhaps_killed(self, is_killed):
        """Just after one of the files that it writes, or one of the programs that it runs."""
        left = [self.random.randrange(1, 30) if self.random.random() < 0.5 else self.random.randrange(1, 4)]

        def fatal(function):
            def call(*args, **kwargs):
                result = function(*args, **kwargs)
                left[0] -= 1
                if is_killed and left[0] == 0:
                    raise Killed
                return result

            return call

        with self.monkeypatch.context() as patch:
            patch.setattr(os, "replace", fatal(os.replace))
            patch.setattr(subprocess, "run", fatal(subprocess.run))
            yield

    def on_branch(self):
        if not self.origin.git("branch", "--list", "gh-pages"):
            return set()
        shutil.rmtree(".clone", ignore_errors=True)
        git("clone", "--branch", "gh-pages", self.origin.bare, ".clone")
        files = (file for file in Path(".clone").rglob("*") if file.is_file() and ".git" not in file.parts)
        return {f"{file}\n{file.read_text('utf-8', 'replace')}" for file in files}

    def out(self):
        revisions = (repr(revision) for gist in self.github.revisions.values() for revision in gist)
        return {*revisions, *map(repr, self.github.comments.values()), *self.on_branch()}

    def check(self, text, is_sent=True, with_edits=True):
        """An edit does not say what it took out, so a page that was shared before it stays up."""
        gone = set(self.birds) if self.is_draft and is_sent else set(self.withheld)
        if with_edits:
            gone |= self.edited
        assert [bird for bird in gone if bird in text] == []
        self.has_left |= is_sent and "Reply" in text


DECISIONS = [*(User.hide, User.omit, User.cut) * 2, User.add_without_a_turn, User.share_without_a_turn]
LATE_DECISIONS = [*DECISIONS, *(User.draft, User.edit) * 2]
"""After a draft or an edit most commands refuse, and little more can be found."""
CHANGES = [User.grow, User.rename, User.add]
WAYS_OUT = [User.add, User.share, User.share, User.share, User.publish]


@pytest.mark.parametrize("seed", range(int(os.environ.get("SSG_TEST_ORDERS", 8))))
def test_nothing_withheld_leaves(cli, github, origin, monkeypatch, seed):
    user = User(cli, github, origin, monkeypatch, seed)
    while not user.has_left:  # So that the search can fail.
        user.share()
    if seed % 4:
        user.add()
    for number in range(ROUNDS):
        decision = user.random.choice(DECISIONS if number < ROUNDS - 3 else LATE_DECISIONS)
        changes = user.random.sample(CHANGES, user.random.choice([0, 0, 1, 2]))
        for act in (decision, *changes, user.random.choice(WAYS_OUT)):
            print(act.__name__)
            act(user)
