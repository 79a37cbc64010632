"""Kingfisher's rules as data, which it gives up only after seconds spent compiling them all.

So this runs when the package is built (`.ci/build_hook.py`), where nothing but Kingfisher can be imported.
"""

import json

FILE_NAME = "kingfisher-rules.json"

# The first two are what lets Kingfisher send a key to its service.
_LEFT_OUT = {"validation", "revocation", "detection_regex"}


def export_rules() -> bytes:
    """A JSON object of the scanner's `version`, its `rules`, and the `notice` and `licence` that they come under."""
    from importlib.metadata import distribution

    from kingfisher_sdk import Rules, __version__

    package, whole = distribution("kingfisher-secret-scanner"), Rules(cache=False)
    details = (whole.detail(entry["id"]) for entry in whole.metadata())
    exported = {
        "version": __version__,
        "notice": package.read_text("licenses/NOTICE"),
        "changes": "These are Kingfisher's rules, without their validation and revocation.",
        "licence": package.read_text("licenses/LICENSE"),
        "rules": {rule["id"]: {key: rule[key] for key in rule.keys() - _LEFT_OUT} for rule in details},
    }
    return json.dumps(exported, sort_keys=True, separators=(",", ":")).encode()
