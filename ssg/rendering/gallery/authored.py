"""The gallery's samples of what an author does to a log: cuts, notes, facts and excerpts. All are made up."""

from ssg.model import Cut, Omitted, Transcript
from ssg.model.compose import agent, notice, read, run, say, subagent, think, transcript, user
from ssg.settings import NoteSettings

NOTES = (
    NoteSettings(at="ask", text="This run is the one that we **kept**."),
    NoteSettings(at="second", text="The cap was hiding in this file."),
    NoteSettings(at="helper--in-inner", text="The subagent ran this without being told to."),
    NoteSettings(at="answer", text="It was right: the fix shipped unchanged."),
)


def annotated() -> Transcript:
    helper = subagent("Check the fix.", agent(run("pytest -q", "42 passed", id="inner"), "It holds."), id="helper")
    return transcript(
        user("Fix the retry test.", Cut(what="image"), id="ask"),
        agent(
            Cut(what="thought"),
            read("retry.py"),
            Cut(what="read"),
            read("client.py", id="second"),
            Cut(what="call"),
            Cut(what="call"),
            run("git push", "Open a pull request instead.", status="declined"),
            think("Have it checked."),
            helper,
        ),
        agent(Cut(what="passage"), say("The cap now comes last.", id="answer")),
        notice("shell", cut=True),
        user("And the docs?"),
        agent(Cut(what="turn")),
        omitted=Omitted(kinds=("times",), cuts=8),
        project="retries",
        cost=0.42,
        task="flaky-retry",
        trial="2",
        score=1,
        verdict="passed",
        system_prompt="You are a careful engineer.\nKeep changes small.",
    )


def excerpt() -> Transcript:
    return transcript(
        notice("omitted", "Turns 1–2 were left out", id="omitted-1-2"),
        user("Shall we raise the cap?"),
        agent("Only for the nightly job. Shall I go ahead?"),
        user("yes"),
        agent(run("make config", intent="Write the settings"), run("make test"), "The nightly job waits up to 60 s."),
        omitted=Omitted(turns=2, excerpt="3-4"),
    )
