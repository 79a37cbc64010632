"""A real repository, and made-up Claude Code sessions that work in it."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from bs4 import BeautifulSoup

from tests.share.fixtures import git

START = "import os\n\ndef start_the_server():\n    return os.getpid()\n"


def function(name):
    return f"def {name}(request):\n    answer = compute_{name}(request)\n    return wrap_{name}(answer)\n"


class Project:
    """It starts on the branch `work`, which has just left `main`. Each step takes ten minutes."""

    def __init__(self, folder, home, cli):
        self.folder, self.home, self.cli = folder, home, cli
        self.now = datetime.now(UTC).replace(microsecond=0) - timedelta(days=2)
        if not (folder / ".git").exists():
            git("init", "--initial-branch=main", folder)
        self.write("app.py", START)
        self.commit("Start")
        git("switch", "-c", "work")

    def tick(self):
        self.now += timedelta(minutes=10)
        return self.now.isoformat()

    def git(self, *args):
        time = self.tick()
        with patch.dict(os.environ, GIT_AUTHOR_DATE=time, GIT_COMMITTER_DATE=time):
            return git(*args)

    def write(self, path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(text.encode())

    def append(self, path, text):
        self.write(path, Path(path).read_text(encoding="utf-8") + text)

    def commit(self, subject="Work"):
        git("add", "--all")
        return self.git("commit", "-m", subject)

    def session(self, identity, cwd=None):
        return Session(self, identity, cwd or self.folder)

    def page(self, *flags):
        result = self.cli("page", "-o", "-", "--change", *flags)
        assert result.exit_code == 0, result.stderr
        return Page(result.stdout, result.stderr)


class Page:
    def __init__(self, html, said):
        self.html, self.said, self.soup = html, said, BeautifulSoup(html, "html.parser")
        self.text = self.soup.main.get_text()
        self.sessions = [it["data-id"] for it in self.soup.select(".session")]
        counts = self.soup.select_one(".explained")
        self.explained = int(counts["data-lines"]), int(counts["data-total"])

    def behind(self, text):
        """The prompt beside the line of the diff that has this text, or else the kind of its stretch."""
        lines = (it for it in self.soup.select(".stretch :is(ins, del)") if text in it.get_text())
        stretch = next(lines).find_parent(class_="stretch")
        prompt = stretch.select_one(".why .words")
        return prompt.get_text() if prompt else stretch["data-kind"]


class Session:
    def __init__(self, project, identity, cwd):
        self.project, self.identity, self.cwd, self.records = project, identity, cwd, []
        self.log = project.home / f".claude/projects/sample/{identity}.jsonl"
        self.log.parent.mkdir(parents=True, exist_ok=True)

    def _add(self, role, content):
        uuid, parent = f"{self.identity}-{len(self.records)}", self.records[-1]["uuid"] if self.records else None
        common = {"sessionId": self.identity, "cwd": str(self.cwd), "timestamp": self.project.now.isoformat()}
        message = {"role": role, "content": content}
        self.records.append({"type": role, "uuid": uuid, "parentUuid": parent, "message": message, **common})
        self.log.write_text("".join(json.dumps(record) + "\n" for record in self.records), encoding="utf-8")
        return self

    def ask(self, prompt):
        self.project.tick()
        return self._add("user", prompt)

    def say(self, text):
        return self._add("assistant", [{"type": "text", "text": text}])

    def call(self, name, output="Done.", failed=False, **input):
        call = f"call-{self.identity}-{len(self.records)}"
        self._add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": input}])
        return self._add("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}])

    def create(self, path, text):
        self.project.write(path, text)
        return self.call("Write", file_path=f"{self.cwd}/{path}", content=text)

    def edit(self, path, old, new):
        self.project.write(path, Path(path).read_text(encoding="utf-8").replace(old, new, 1))
        return self.call("Edit", file_path=f"{self.cwd}/{path}", old_string=old, new_string=new)

    def commit(self, subject):
        return self.call("Bash", self.project.commit(subject), command=f"git commit -am '{subject}'")

    def settings(self, text):
        self.log.with_suffix(".toml").write_text(text, encoding="utf-8")
        return self
