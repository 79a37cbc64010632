"""The words of lists, the grid and search. Templates see them as `list_words`."""

ALL_TRANSCRIPTS = "All transcripts"
NONE_LISTED = "No transcripts are listed yet."
CRUMBS = "Where this page is"
FOLDERS = "Folders"
TAGS = "Tags"
KINDS = {
    "folder": "Folder",
    "agent": "Agent",
    "model": "Model",
    "project": "Project",
    "author": "Author",
    "verdict": "Verdict",
    "tag": "Tag",
    "task": "Task",
}
ALL = "All"
ORDER = "Order"
ORDERS = {"date": "Newest", "cost": "Costliest", "score": "Best score"}
UNDATED = "Default"
NO_DATE = "No date"
TOKENS = "{} tokens"
ACTIVE = "{} active"
IN_SOME = "{} in {:,} of them"
FIRST_ONLY = "the first {:,} are shown"
COLUMNS = {
    "title": "Transcript",
    "date": "Date",
    "agent": "Agent",
    "model": "Model",
    "project": "Project",
    "branch": "Branch",
    "author": "Author",
    "tags": "Tags",
    "prompts": "Prompts",
    "tool_calls": "Tool calls",
    "duration": "Time",
    "tokens": "Tokens",
    "cost": "Cost",
    "task": "Task",
    "trial": "Trial",
    "score": "Score",
    "verdict": "Verdict",
    "files": "Files",
    "commits": "Commits",
    "failures": "Failed calls",
}

# Runs of a benchmark.
GRID = "Results by task"
RUNS_OF_TASK = "All runs of this task"
TASK = "Task {}"
TASKS = "Tasks"
TASK_OF = "{} ({})"
TRIAL = "Trial {}"
TASK_AND_TRIAL = "Task {}, trial {}"
RUNS = "Runs"
SCORE = "score {}"
PASSED = "Passed"
PASS_RATE = "Pass rate"
RATE = "{:,} of {:,} passed ({})"
UNJUDGED = "{} without a verdict"
MEAN_SCORE = "Mean score"
MIXED = "{} both passed and failed"
NO_VERDICT = "No verdict"
MARKS = {"passed": "✓", "failed": "✕", "": "•"}
LEGEND = "Each mark is one run, and links to it: ✓ passed, ✕ failed."
LEGEND_UNJUDGED = "A run without a verdict shows its score or •, and counts in no pass rate."
ALL_RUNS_BY = "All runs are by {}."
