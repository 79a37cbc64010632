"""The gallery's transcripts. All are made up."""

from ssg.model import Artifact, File, Notice, Omitted, Question, Source, Todo, Transcript, Usage
from ssg.model.compose import agent, read, run, search, think, tool, user
from ssg.rendering.gallery.parts import at, change, chart

_RETRY = """import random

CAP = 30.0  # seconds


def delay(attempt: int) -> float:
    \"\"\"How long to wait before the next try.\"\"\"
    return min(2**attempt, CAP) + random.random()"""
_TEST = "def test_cap():\n    for attempt in range(10):\n        assert delay(attempt) <= CAP + 0.95"
_FIX = change(
    "/srv/app/src/retry.py",
    (3, " CAP = 30.0  # seconds\n+TRIES = 10"),
    (
        8,
        "-    return min(2**attempt, CAP) + random.random()\n+    return min(2**attempt + random.random(), CAP)",
    ),
)
_READS = (
    read("/srv/app/src/retry.py", _RETRY, first_line=1, last_line=8, total_lines=8),
    read("/srv/app/tests/test_retry.py", _TEST, first_line=12, last_line=14, total_lines=40),
)
_DOCS = Source(url="https://example.org/backoff", title="Backoff and jitter")
_MARKDOWN = r"""# A heading

Text with **bold**, *italics*, ~~a strike~~, `code` and [a link](https://example.org). Tags such as <b> stay text.

## A smaller one

1. A numbered list
   - with a nested item
2. and a second entry

- [x] A task that is done
- [ ] One that is not

> A quotation.

| Attempt | Wait | Capped |
|:--|--:|:-:|
| first | 2 s | no |
| fifth | 30 s | yes |

The wait is $w = \min(2^n + j, c)$, and a retry costs between $5 and $10.

$$\sum_{n=0}^{k} 2^n = 2^{k+1} - 1$$

```python
@cache
def wait(n: int) -> str:
    return f"{2**n} s"  # doubles
```"""


def session() -> Transcript:
    messages = (
        user("The retry test fails about once in twenty runs. Can you find out why?", time=at(0)),
        agent(
            think("**Looking for randomness**\n\nOne run in twenty suggests jitter.", seconds=4),
            *_READS,
            "Jitter is added after the cap. I'll reproduce it with a fixed seed:",
            run("pytest -q --seed 7", "\x1b[31mFAILED\x1b[0m test_cap[9]", failed=True, exit_code=1),
            tool("Edit", _FIX.path, kind="edit", changes=(_FIX,)),
            run("pytest -q", "\x1b[32m42 passed\x1b[0m in 0.31s", exit_code=0, ended=at(52)),
            "`delay()` added its jitter **after** applying the cap. The cap now comes last, and all 42 tests pass.",
            time=at(3),
        ),
        user("Thanks. Is that the only caller?", time=at(130)),
        agent("Yes: `Client.send` is the only one.", time=at(134)),
    )
    usage = Usage(input_tokens=48_200, cached_tokens=31_000, output_tokens=1_240)
    return Transcript(messages=messages, agent="Sample agent", models=("sample-model",), cwd="/srv/app", usage=usage)


def tools() -> Transcript:
    todos = (
        Todo(text="Reproduce the failure", status="done"),
        Todo(text="Fix the cap", status="active"),
        Todo(text="Update the docs"),
        Todo(text="Rewrite the client", status="cancelled"),
    )
    helper = Transcript(
        agent="Explorer",
        messages=(agent(search("delay(", "src/client.py:41"), *_READS, "Only `Client.send` calls it."),),
    )
    colours = " ".join(f"\x1b[{code}m{code}\x1b[0m" for code in (1, 2, 3, 4, *range(30, 38), *range(40, 48)))
    issue = {"title": "Cap the jitter", "labels": ["bug", "retry"], "fields": {"priority": 2, "body": "One.\nTwo."}}
    patch = (change("docs/retry.md", (1, "+# Retries"), action="add"), change("old.md", (1, "-Gone"), action="delete"))
    return Transcript(
        cwd="/srv/app",
        messages=(
            user("Show one of each."),
            agent(
                tool("TodoWrite", kind="plan", todos=todos),
                read("notes.txt", "The first part.", first_line=200, last_line=200, truncated=True),
                search(r"\bdelay\(", "/srv/app/src/client.py:41: sleep(delay(n))", args={"glob": "*.py"}),
                tool("apply_patch", kind="edit", changes=patch),
                run("./colours.sh", f"10%\r55%\r100%\n{colours}", exit_code=0, intent="Try the colours"),
                run("seq 100", "\n".join(map(str, range(1, 101))), exit_code=0),
                tool("WebSearch", "exponential backoff jitter", kind="web", sources=(_DOCS,)),
                tool("WebFetch", _DOCS.url, "Add the jitter first, then apply the cap.", kind="web"),
                tool("Task", "Find every caller of `delay`.", kind="subagent", intent="Find callers", subagent=helper),
                tool("Task", "Review the change.", "It looks right.", kind="subagent"),
                tool("screenshot", files=(chart("waits.png"),)),
                tool("mcp__tracker__create_issue", output='{"id": 17, "state": "open"}', args=issue),
                tool("ping"),
                "Two parts of one file are one group too:",
                _READS[0],
                _READS[0],
                "That was one of each.",
            ),
        ),
    )


def states() -> Transcript:
    return Transcript(
        cwd="/srv/app",
        finished=False,
        messages=(
            user("Read the settings."),
            agent(
                _READS[0],
                read("missing.toml", "File does not exist.", failed=True),
                read(failed=True),
            ),
            Notice(kind="error", title="API error", text="529: the service is overloaded."),
            user("Clean up instead."),
            agent(
                run("rm -rf build", status="declined"),
                tool("Edit", _FIX.path, "The old text was not found.", kind="edit", failed=True, changes=(_FIX,)),
                run("sleep 600", status=None),
            ),
            Notice(kind="interrupted"),
            user("Just read the two files."),
            agent(_READS[0], read("tests/test_retry.py", status=None)),
            user("And then run the tests.", pending=True),
        ),
    )


def notices() -> Transcript:
    choice = Question(text="Which cap should apply?", options=("30 seconds", "60 seconds"), answer="30 seconds")
    return Transcript(
        rewound=1,
        omitted=Omitted(kinds=("times",), turns=2),
        messages=(
            Notice(kind="command", title="/model sample-model", text="Set the model to sample-model"),
            Notice(kind="shell", title="git status --short", text=" M src/retry.py\n?? notes.txt"),
            user("Cap the wait, and run the slow tests in the background."),
            agent(
                tool("AskUserQuestion", kind="question", questions=(choice,)),
                run("pytest -m slow", "Started in the background."),
            ),
            Notice(kind="task", title="The slow tests finished", text="All **12** passed."),
            agent(tool("AskUserQuestion", kind="question", questions=(Question(text="Commit?"),), status="declined")),
            agent("The wait is capped at 30 seconds."),
            Notice(kind="omitted", title="2 turns left out"),
            Notice(kind="compaction", text="The user asked for a cap of 30 seconds, which is done."),
            Notice(kind="info", title="The model changed"),
            Notice(kind="session"),
        ),
    )


def prose() -> Transcript:
    log = "\n".join(f"attempt {number}: waited {min(2**number, 30)} s" for number in range(30))
    return Transcript(
        messages=(
            user(
                f"Here is the whole log.\nWhat do you make of it?\n\n```\n{log}\n```",
                chart("waits.png"),
                File(name="notes.txt", text="Seen since Monday."),
                File(name="report.pdf"),
                File(name="diagram.png", url="https://example.org/diagram.png"),
            ),
            agent(
                tool("ExitPlanMode", kind="plan"),
                Artifact(kind="plan", text="1. Move the cap.\n2. Seed the test."),
                tool("artifacts", args={"command": "create"}),
                Artifact(title="banner.html", language="html", text='<p class="banner">Retrying…</p>'),
                chart("generated.png"),
                File(name="waits.csv", text="attempt,wait\n1,2"),
                _MARKDOWN,
                _DOCS,
            ),
            user("A very long line: " + "unbroken" * 30),
            agent(
                read("deep/" * 30 + "data.json", '{"values": [' + "1234567890, " * 60 + "0]}"),
                "```\n" + "a long line of code " * 20 + "\n```\n\nhttps://example.org/" + "segment/" * 30,
            ),
            user("لماذا يفشل الاختبار أحيانًا؟"),
            agent(think("נבדוק קודם את הקוד."), "لأن التأخير العشوائي يُضاف بعد الحد الأقصى في `delay`."),
        )
    )


def thoughts(done: bool) -> Transcript:
    steps = "\n".join(f"- Attempt {number} waits {min(2**number, 30)} seconds." for number in range(1, 25))
    parts = (think("A short thought stays open."), _READS[0], think(f"## Adding up\n\n{steps}"))
    reply = agent(*parts, "About ten minutes.") if done else agent(*parts)
    return Transcript(cwd="/srv/app", messages=(user("How long do 24 tries take?"), reply), finished=done)


def working() -> Transcript:
    steps = (think("Start with the code."), *_READS, think("The cap comes too early."))
    calls = (tool("Edit", _FIX.path, kind="edit", changes=(_FIX,)), run("pytest -q", status=None))
    messages = (user("Fix the retry test."), agent(*steps, "I found it. Fixing the cap and running the tests.", *calls))
    return Transcript(cwd="/srv/app", messages=messages, finished=False)


def unordered() -> Transcript:
    parts = (think("List the folder."), tool("ls", "docs", kind="search"), tool("read", "docs/retry.md", kind="read"))
    return Transcript(messages=(user("What is in the docs?"), agent(*parts, "One page, on retries.", unordered=True)))
