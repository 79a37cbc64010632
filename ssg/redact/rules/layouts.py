"""Secrets whose name is not right in front of them: it goes on past its secret word, or it is a label above the
value, a sibling's value or a column's heading. Such a link is weak, so the value must look made up too.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ssg.redact.context.outputs import is_unexplained
from ssg.redact.names import SecretName, as_secret_name, is_harmless
from ssg.redact.ordinary import without_ordinary
from ssg.redact.rules.assignments import NAME_BYTES
from ssg.redact.rules.tables import columns
from ssg.redact.search_text import SEPARATOR, Hit, Span
from ssg.redact.values import is_code, is_generated, is_mixed, is_phrase, noise

# Not that of a call, a folder or a type, nor a word in the middle of a long sentence.
_REST_OF_NAME = re.compile(rb"(?:[\w-]|\.(?=\w)){0,60}+(?![(/\[{\w]|(?: [a-z]++){9}|(?: [a-z]++){2,8}+(?:[,;]|\. ))")
_VALUE = (
    rb"""(?:\\?["'`]|\*\*)?(?P<value>(?:[^\s"'`\\,;&|<\x80-\xff*]|[*<,;&](?<![\s"'`].)(?![\w.-]*=|[*/\s"'])){7,}+)"""
)
_NEXT_LINE = rb"\r?\n[ \t]{0,40}+(?:[0-9]{1,7}+(?:\t|\xe2\x86\x92)[ \t]{0,40}+)?"
_LABELLED = re.compile(
    rb"""
    (?: (?P<sign> (?:\\?["'`]\]?|\*\*|:?[ ]&?[Ss]tr(?:ing)?(?=[ ]=))? [ \t]{0,60}+
                  (?: =>? | :=? | [|] | \xe2[\x94\x95]. | (?<=["']),(?=[ ]?["']) | (?<=[ ]{2}|.\t) ) [ \t]{0,60}+
                | </[a-z]{3,4}> \s{0,40}+ <(?:string|value)> | "?>(?=[^<\s]{1,200}+</)
                | :?(?:\s?</?[a-z]{1,6}>){2,6}+ | [ ]{1,40}+ (?:\.{3,60}+|->|\xe2\x86\x92) [ ]{1,40}+ )
      | (?P<words> (?:[ ][A-Za-z][\w'@.-]{0,30}+){0,8}? ) (?:[ ][\[(][^\n\])]{0,80}+[\])])?
        (?: (?P<colon> [*`]{0,2}[:?]\*{0,2} | [ ]is:?(?![ ][a-z]++[ ]) | (?<=[ ]ID)[ ]{1,40}+[=|] ) [ \t]{1,60}+
          | (?P<above> [*`".]{0,2}:?\*{0,2} ) [ \t]{0,9}+
            (?: %b (?:```\w{0,12}+|[-=]{3,200}+)? ){1,4}+ (?:[0-9]{1,4}\)[ ])? )
    ) %b """
    % (_NEXT_LINE, _VALUE),
    re.VERBOSE,
)
_PHRASE = re.compile(rb"""[\w ]{0,20}+["']?[ ]?[:=]\s{0,9}+["'`]?((?:[a-z]{3,9}+[ ]){3,23}[a-z]{3,9}+)["'`.\r\n]""")
# In words. A wallet's phrase has at least twelve.
_SHORTEST_PHRASE = {b"passphrase": 4, b"seed": 12, b"mnemonic": 12, b"secret": 12, b"phrase": 12}
# A record names its secret in a field, or in the key that it stands under.
_NAME_FIELD = re.compile(
    rb"""(?i)(?:name|key|id|label|variable|type(?=.*securestring))\\?["']?[ ]{0,20}+[:=][ ]{0,20}+\\?["']?[\w/:.-]*+$"""
)
_OPENS_RECORD = re.compile(rb"""\\?["']?(?:[ ]?[:=]?[ ]?(\{)|:(?=\r?\n)|[ ]{0,20}+[:=][ ]?(true))""")
# The marks that open and close a record, and its value.
_IN_RECORD = (
    rb"""(?i)[{}]|/>|<input |\n[0-9\t ]{0,40}+(?:- |\r?\n)|\n\^"""
    rb"""|(?<![\w-])(?:(?:parameter|output|secret|current)_?)?(?:value|default)"""
    rb"""\\?["']?[ ]{0,20}+[:=][ ]{1,20}+(?:\\?"([^"\n]+?)\\?"|'([^'\n]++)'|([^\s"'{\[,]++)(?=\r?\n))"""
    rb"|<value>([^<\n]++)</"
    rb"""|(?<![\w-])value\\?["']?[:=]\\?"([^"\n]+?)\\?\""""
)
_OPENS_GROUP = re.compile(rb"""(?<=[sS])(?:["']?[ ]?[:=][ ]?[\[{]|[:\]](?=\r?\n))""")
_MEMBER = (
    rb"""[ ]?(?:%b)?(?P<text>(?P<dash>- |)(?:["']?(?P<name>[\w.-]{1,60}+)["']?(?:: | {0,20}+= ))?)"""
    rb"""["']?(?P<value>[\w+/=.!#%%~-]{1,300}+)["']?(?:,|(?=[ ]?[\]}\r\n]))""" % _NEXT_LINE
)
_JUMBLE = re.compile(rb"(?<![\w+/!#%.-])(?=[A-Za-z_+/!#%-]{0,40}+[0-9])[\w+/!#%-]{16,}+={0,2}+(?![.:]\w)")
_LONG_RUN = re.compile(rb"[\w+/!#%-]{16}")
_SHORT_HASH = rb"[a-z]?[0-9a-f]{7,12}+(?:$|--)"
_NEAR = 100
_REACH = 600
_MOST_MARKS = 24


def layouts(data: bytes, words: Iterable[re.Match[bytes]]) -> Iterator[Hit]:
    """The start, end and kind of each such secret in `data`. `words` are its secret words, in order."""
    end = value_end = 0
    spans: list[Span] = []
    records = _Marks(data)
    sure: list[tuple[int, SecretName]] = []
    for word in words:
        if word.start() < end or word.start() < value_end or not (rest := _REST_OF_NAME.match(data, word.end())):
            continue
        lead = data[max(0, word.start() - 60) : word.start()]
        before = lead.rstrip(NAME_BYTES)
        start = word.start() - len(lead) + len(before)
        end = rest.end()
        name = as_secret_name(data[start:end])
        if name and before[-1:] == b" " and before[-2:-1].isalpha():  # `API key` says more than `key`.
            wider = as_secret_name(before.split()[-1] + b" " + data[start:end])
            name = name if wider and name.sure else wider
        if not name or b"---" in data[start:end] or _is_in_base64(data, word):
            continue
        if label := _LABELLED.match(data, end):
            value_end = label.end() if label.end() - end > _REACH else 0
            yield from without_ordinary(data, _labelled(data, name, data[start:end], label))
        if word[0] in _SHORTEST_PHRASE:
            yield from _phrase(data, name, end, _SHORTEST_PHRASE[word[0]])
        if name.sure or data.startswith((b'"', b":", b"\\"), end):
            yield from _in_record(data, name, before, data[start:end], end, records)
        if name.sure:
            sure.append((end, name))
            yield from without_ordinary(data, _in_group(data, name, start, end))
        spans.append((start, end))
    yield from columns(data, spans)
    for (end, name), limit in zip(sure, [*(end for end, _ in sure[1:]), len(data)], strict=False):
        yield from without_ordinary(data, _nearby(data, name, end, min(limit, end + _NEAR)))


class _Marks:
    """The marks of records, for spans that move forward. Each byte is searched once, however many names are near."""

    def __init__(self, data: bytes) -> None:
        self._data, self._searched = data, 0
        self._marks: list[re.Match[bytes]] = []

    def around(self, at: int) -> tuple[list[re.Match[bytes]], list[re.Match[bytes]]]:
        """Those that start soon before this place, and soon after it."""
        start, end = max(self._searched, at - _REACH), at + _REACH
        if start < end:
            self._searched = end + 4 * _REACH
            for mark in re.compile(_IN_RECORD).finditer(self._data, start, self._searched + 4 * _REACH):
                if mark.start() >= self._searched:
                    break
                self._marks.append(mark)
        low, middle, high = (bisect_left(self._marks, edge, key=re.Match.start) for edge in (at - _REACH, at, end))
        return self._marks[low:middle][-_MOST_MARKS:], self._marks[middle:high][:_MOST_MARKS]


def _is_in_base64(data: bytes, word: re.Match[bytes]) -> bool:
    """Long Base64 has short words by chance."""
    if len(word[0]) > 4 or not _LONG_RUN.search(data, max(0, word.start() - 15), word.end() + 15):
        return False
    runs = re.findall(rb"[A-Za-z0-9+/]{24,}+", data[max(0, word.start() - 23) : word.end() + 23])
    return any(noise(run) > 2 and word[0] in run.lower() for run in runs)


def _labelled(data: bytes, name: SecretName, written: bytes, label: re.Match[bytes]) -> Iterator[Hit]:
    value = label["value"].rstrip(b".,;:)]}")
    if label["words"] and not as_secret_name(written + re.split(rb" (?:for|of|to|was|has) ", label["words"])[0]):
        return
    if label["sign"] is None:
        stands_alone = re.match(rb"""["'`*.]{0,3}[ \t]*\r?\n""", data[label.end() : label.end() + 40] + b"\n")
        is_pointed_at = label["colon"] or b":" in label["above"] or label["words"].endswith(b" is")
        is_heading = not label["words"] and data.endswith(b"\n" + written, 0, label.start())
        is_heading = is_heading and not re.match(_SHORT_HASH, value)
        is_pointed_at = is_pointed_at or is_heading or b"\n===" in label[0] or b"\n---" in label[0]
        if not (stands_alone or label["colon"]) or not (is_pointed_at or is_mixed(value)):
            return
    elif b"," in label["sign"] and (not is_generated(value[:300], 12) or (value.isalpha() and noise(value) < 3)):
        return  # Two strings in a list or a call.
    if not is_code(value[:300]) and name.fits(value):
        yield label.start("value"), label.start("value") + len(value), name.kind


def _phrase(data: bytes, name: SecretName, end: int, shortest: int) -> Iterator[Hit]:
    phrase = _PHRASE.match(data, end)
    if phrase and len(phrase[1].split()) >= shortest and is_phrase(phrase[1]):
        yield *phrase.span(1), name.kind


def _nearby(data: bytes, name: SecretName, end: int, limit: int) -> Iterator[Hit]:
    """Whatever links them, a value soon after a secret's name is its own if it looks like no hash or id."""
    for piece in _JUMBLE.finditer(data, end, end + 2 * _NEAR) if _LONG_RUN.search(data, end, limit + 16) else ():
        before = data[end : piece.start()]
        if piece.start() > limit or before.count(b"\n") > 2 or SEPARATOR in before or b"-----" in before:
            break
        value = piece[0]
        if b"%20" in value:  # Words in a URL
            continue
        if piece.end() < end + 2 * _NEAR and is_mixed(value) and name.fits(value) and is_unexplained(value, before):
            yield *piece.span(), name.kind


def _in_group(data: bytes, name: SecretName, start: int, end: int) -> Iterator[Hit]:
    """The members of a list, a map or a section that is called `api_keys` or the like."""
    if not (opens := _OPENS_GROUP.match(data, end)):
        return
    at, depth = opens.end(), start - data.rfind(b"\n", max(0, start - 80), start)
    while (member := re.compile(_MEMBER).match(data, at)) and not as_secret_name(member["name"] or b""):
        if opens[0] == b":" and member.start("text") - data.rfind(b"\n", at, member.end()) <= depth - len(
            member["dash"]
        ):
            return  # YAML's next key
        at, value = member.end(), member["value"]
        if len(value) >= 16 and not is_harmless(member["name"] or b"") and not is_code(value) and name.fits(value):
            yield *member.span("value"), name.kind


def _in_record(data: bytes, name: SecretName, before: bytes, written: bytes, end: int, marks: _Marks) -> Iterator[Hit]:
    """The `value` beside a name, in JSON, YAML, HCL or XML."""
    opens = _OPENS_RECORD.match(data, end)
    if not opens and not (before.endswith((b'"', b"'", b"/", b": ", b"= ")) and _NAME_FIELD.search(before + written)):
        return
    around = data[max(0, end - _REACH) : end + _REACH + 20].lower()
    if b"value" not in around and b"default" not in around:
        return
    if opens and opens[2]:  # `sensitive: true`
        name = SecretName(name.kind, True)
    above, below = marks.around(opens.end() if opens else end)
    field = _value_field(below, b"{", b"}")
    if not field and (not opens or opens[2]):
        field = _value_field((mark for mark in reversed(above) if mark.end() <= end), b"}", b"{")
    if field and opens and not any(opens.groups()) and data.count(b"\n", end, field.start()) > 3:
        return
    if field:
        value = field[field.lastindex or 1]
        if name.fits_as_literal(value):
            yield *field.span(field.lastindex or 1), name.kind


def _value_field(marks: Iterable[re.Match[bytes]], enters: bytes, leaves: bytes) -> re.Match[bytes] | None:
    """The first value among `marks` that is in no inner record, unless this record ends before it."""
    depth = 0
    for mark in marks:
        if mark[0] == enters:
            depth += 1
        elif mark[0] == leaves:
            depth -= 1
        if depth < 0 or mark[0] == b"\n^":
            break
        if not depth and mark[0] != leaves:
            return mark if mark.lastindex else None
    return None
