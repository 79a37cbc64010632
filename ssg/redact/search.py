from ssg.redact.scanner import _scanner
from ssg.redact.walk import Edit


def edits_for(strings, settings, entries=(), neighbours=()):
    found = {f.secret for f in _scanner().scan("\n".join(strings).encode(errors="replace")) if f.visible}
    found = {s for s in found if "\n" not in s} | set(settings.strings)
    edits = {}
    for old in strings:
        new = old
        for secret in found:
            new = new.replace(secret, "[redacted:secret]")
        if new != old:
            edits[old] = Edit(new, [("secret", None)])
    return edits
