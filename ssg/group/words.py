"""The catalogue of a transcript's own words, which every writer uses. Templates see it as `words`.

`{}` is filled in with `format`. A triple is a verb when it is done, under way, and neither.
"""

# The header.
UNTITLED = "Untitled transcript"
TASK_TITLE = "Task {}"
TRIAL_TITLE = "{}, trial {}"
EXCERPT_TITLE = "{} (excerpt)"
EXCERPT = "An excerpt: {} of a longer conversation."
VERDICTS = {"passed": "Passed", "failed": "Failed"}
FACTS = {
    "project": "Project",
    "task": "Task",
    "trial": "Trial",
    "score": "Score",
    "grade": "Grade",
    "author": "Shared by",
}
ACTIVE_TIME = "Active time. With its pauses, the session spans {}."
COST = "The cost, as the log records it"
SYSTEM_PROMPT = "System prompt"
DRAFT = "Draft"
TOKENS = "{} tokens in, {} out"
CACHED = "{} of the input came from a cache"
REWOUND = "{} not shown"
LEFT_OUT_OF_PAGE = "Left out of this page: {}."
CUTS = "The author made {}."
PAGE_OF = "page {} of {}"
FILES_CHANGED = "Files changed"
FAILED_CALLS = "Failed calls"
TURN = "turn {}"
TURNS = "turns {}"
IN_SUBAGENT = "in subagent {}"
IN_BACKGROUND = "in the background"
PROMPTS = "Prompts"
NO_TEXT = "(no text)"
NO_MESSAGES = "There are no messages to show."
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

# The overview and the cautions.
OVERVIEW = "Overview"
OVERVIEW_HINT = "what each prompt led to"
PROMPT = "prompt {}"
SEVERAL_PROMPTS = "prompts {}"
LAST_RUN = "last {} {}"
RAN_CHECKS = "ran a {}"
INTERRUPTED = "interrupted"
ENDED_IN_ERROR = "ended in an error"
TO_LOOK_AT = "Cautions"
CAUTIONS = {
    "force-push": "Forced push",
    "hard-reset": "Hard reset",
    "piped-download": "Download run as a script",
    "deployment": "Deployment",
    "no-verify": "Hooks skipped",
    "tests-removed": "Tests removed",
    "test-skipped": "Test skipped",
    "migration": "Migration",
    "deletion": "Deletion",
    "sudo": "Run with sudo",
    "dependency": "Dependency",
}
"""Where not all show unfolded, the earlier kinds do."""
CAUTION_RESULTS = {"failed": "failed", "unknown": "not confirmed"}

# The outcome.
OUTCOME = "Outcome"
COMMITS = "Commits"
PULL_REQUESTS = "Pull request"
CHECKS = "Checks"
LAST_ANSWER = "Last answer"
OUTSIDE = "Outside the project"
NET_DIFF = "All changes to this file"
ONLY_EDIT = "Go to the edit"
EDIT = "Edit {}"
MORE = "more {}"
CHANGED = "{} changed"
AT_LEAST = "at least {}"
EDITED_SINCE = "{} edited since"
ONE_COMMIT_CHANGED = "one changed {}"
NO_NET_CHANGE = "no file changed in the end"
WRITTEN = "written by a command"
OPENED = "{} opened"
PULL_REQUEST = "pull request #{}"
PULL_REQUEST_STATES = {"opened": "opened", "linked": "linked"}
COMMIT_KINDS = {
    "amend": "amended",
    "merge": "merge",
    "cherry-pick": "cherry-picked",
    "revert": "revert",
}
COMMIT_STATES = {
    "doubtful": "may have been replaced",
    "replaced": "replaced later",
    "undone": "undone",
    "failed": "failed",
    "retried": "failed",
}
REBASED = "rebased later"
NO_SUBJECT = "(subject not shown)"
ON_BRANCH = "on {}"
IN_FOLDER = "in {}"
REPLACED = "{} replaced or undone"
DOUBTFUL = "{} that may have been replaced"
FAILED_ATTEMPT = "failed attempt"
CHECK_NOUNS = {"tests": "tests", "selected tests": "selected tests", "checks": "checks"}
CHECK_RESULTS = {"passed": "passed", "failed": "failed", "skipped": "skipped", "unknown": "result not shown"}
VERDICT_AGES = {"no": "{}", "yes": "{} before the last edit", "maybe": "{} (files may have changed since)"}
EDITED_AFTER = {"yes": "files edited since", "maybe": "files may have changed since"}
NO_CHECKS = "No test or check seen"
FILE_STATES = {"add": "new", "delete": "deleted", "undone": "no net change"}
UNJOINED = {
    "command": "No net diff: a command between the edits can have rewritten the file.",
    "disagrees": "No net diff: the file changed between the edits in a way that the log does not show.",
    "no-line-numbers": "No net diff: the log does not say where in the file an edit was.",
    "old-text-unknown": "No net diff: the log lacks what the file held before.",
    "no-text": "No net diff: the lines of an edit are not included.",
    "redacted": "No net diff: lines that would have to be compared were redacted.",
    "masked-name": "No net diff: the name was redacted, so these may be edits of several files.",
    "cut": "No net diff: something between the edits was cut.",
    "unconfirmed": "No net diff: an edit has no result, so may not have been made.",
    "too-long": "No net diff: the edits are too long to join.",
}
GIT_HAS_MORE = "The diffs are only a part of the change: git counted {} in one commit."
GIT_DIFFERS = "The diffs are of the agent’s edits, and differ from what git counted."
SHELL_EDITS = "Shell commands can have changed more than the diffs show."
ABSENT_SUBAGENTS = "The work of {} is not shown here."
CHANGED_LATER = "A later command can have changed this file."
NO_ROOM = "This page has no room for more diffs. See the edits."

# Turns.
TURN_STATES = {"running": "unfinished", "error": "failed", "interrupted": "stopped"}
WORKING = "working"
QUEUED = "queued, not yet delivered"
CONTINUED = "continued from the page before"
CONTINUES = "This turn continues on the next page"
LEFT_OUT = "Left out."
REASONING = "Reasoning"
THOUGHT = "Thought"
THINKING = "Thinking…"
CALLING = "Calling {}…"
ANSWER_BELOW = "Answer below"
ASKED = "{} asked"
REST_OF_PROMPT = "Rest of the prompt"
MIDDLE_OF_PROMPT = "More of the prompt"
REST_OF_PLAN = "Rest of the plan"
REST_OF_TASK = "Rest of the task"
CARDS = {"plan": "Proposed plan", "source": "Artifact", "sources": "Sources"}
NOTICES = {
    "command": "Command",
    "shell": "Shell",
    "compaction": "Earlier messages were summarised",
    "session": "New session",
    "info": "Note",
    "omitted": "Left out",
    "task": "Background task",
    "error": "Error",
    "interrupted": "Stopped by the user",
}

# The author's cuts and notes.
CUT = "Cut by the author"
CUT_KINDS = {
    "call": "tool call",
    "read": "file read",
    "thought": "thought",
    "passage": "text",
    "image": "image",
    "file": "file",
    "prompt": "prompt",
    "turn": "turn",
}
NOTE = "Author’s note"
NOTE_BY = "Note by {}"
NOTES = "Author’s notes"

# Files.
IMAGE = "Image"
FILE = "File"
UNNAMED_IMAGE = "An image from the conversation"
NOT_INCLUDED = "not included"

# A call's line.
READ = ("Read", "Reading", "Read")
CHANGE = {
    "add": ("Wrote", "Writing", "Write"),
    "update": ("Edited", "Editing", "Edit"),
    "delete": ("Deleted", "Deleting", "Delete"),
}
RUN = ("Ran", "Running", "Run")
LIST = ("Listed", "Listing", "List")
SEARCH = ("Searched", "Searching", "Search")
FETCH = ("Fetched", "Fetching", "Fetch")
WEB_SEARCH = ("Searched the web", "Searching the web", "Web search")
TODO_LIST = "To-do list"
TODOS_DONE = "{} of {} done"
SUBAGENT = "Subagent"
QUESTION = "Asked"
TOOL = "Tool"
COMMAND = "Command"
UNKNOWN_PATH = "file"
CALL_STATES = {"running": "no result yet", "interrupted": "interrupted", "declined": "declined"}
FAILED = "{} failed"
FAILED_INSIDE = "{} failed inside"

# A call's body.
READ_FAILED = "Failed to read file"
READS_FAILED = "Failed to read one or more files"
ONE_LINE = "line {}"
LINES = "lines {}–{}"
OF_LINES = " of {}"
FROM_LINE = "from line {}"
READ_TRUNCATED = "cut short"
TRUNCATED = "The agent’s tool cut this output short."
EXIT_CODE = "Exit code {}"
NOT_APPLIED = "not applied"
DELETED = "deleted"
TASK = "Task"
REASON = "Reason given"
REPORT = "Report"
GAP = "{} left out"

# Labels of steps.
READ_GROUP = "Read {}"
READING_GROUP = "Reading {}…"
FILES = "{} files"
PARTS = "{} ({} parts)"
DIGEST = {
    "read": "read {}",
    "edit": "edited {}",
    "tried": "tried {}",
    "run": "ran {}",
    "search": "searched {}",
    "web": "used the web {}",
    "subagent": "used {}",
    "question": "asked {}",
    "plan": "planned",
    "other": "called {}",
    "declined": "{} declined",
}
TIMES = {1: "once", 2: "twice"}
