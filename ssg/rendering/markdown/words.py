"""The words that only Markdown needs. The rest are in `ssg.group.words`."""

USER = "User"
AGENT = "Agent"
TAGS = "Tags"
DETAILS = "Details"
CHOSEN = "chosen"
TODO_STATES = {"active": "in progress", "cancelled": "cancelled"}

FITTED = "Left out to fit {}: {}. {}"
ALL = "all {}"
SOME = "{:,} of {}"
PARTS = "part of {}"
LISTED = "all of {} but the start of the prompt"
PROMPTS_ONLY = "Prompts, without their replies"
TOO_SMALL = "{} cannot hold even the header of this transcript. Allow at least {:,}."
