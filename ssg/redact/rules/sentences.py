"""Passwords that people tell in a sentence, where even a plain word may be one."""

import re
from collections.abc import Iterator

from ssg.redact.search_text import Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import is_jumble, is_ordinary, is_stand_in

_VALUE = rb"""(?P<quote>[`"'*]{1,3})?(?P<value>[^\s`"'*,;()\\]{5,64}+)(?!\()"""
_USER = rb"""[`"'*]{0,3}(?P<user>[\w.@+-]{2,60}+|\[redacted:email\])[`"'*]{0,3}"""
_SIGN_IN = rb"(?:log(?:ged)?[ -]?(?:in|on)|sign(?:ed)?[ -]?in|cred(?:ential)?s)(?: [\w.:/-]{1,40}+){0,5}?"
_SENTENCES = (
    RarePattern(
        rb"pass(?:word|phrase|code)(?: (?:for|of|to|on)(?: [\w.@-]{1,40}+){1,3}?)? is(?: now| still)?:? %b"
        rb"(?=[`\"'*,;)\r\n]|(?<=[.!]) | (?:if|and|so|but|then|please|-) )" % _VALUE,
        rb"pass(?:word|phrase|code) (?:is|for|of|to|on)",
    ),
    RarePattern(
        rb"%b(?: with| as| using| are| is|:) %b(?: / |(?<=`)/| (?:with|and)(?: the)?(?: password)? )%b"
        % (_SIGN_IN, _USER, _VALUE),
        rb"(?:log(?:ged)?[ -]?(?:in|on)|sign(?:ed)?[ -]?in|cred(?:ential)?s)[^\n]*(?:/| with | and )",
    ),
)
# The password must be a certain one, and the sentence no condition.
_WHOSE = re.compile(rb"(?<!if )(?<!when )(?<!that )(?<!sure )\b(?:my|our|the|its|his|her|their)(?: [\w'-]++){0,3} \Z")
# What is said of a password, and the ways to sign in.
_ENGLISH = re.compile(
    rb"[a-z-]*(?:ed|ing|ly|[ai]ble|[st]ive|[ae]nt|ory|less|ful|ous|ect|[vl]id|[cnr]al|where|text|tion)"
    rb"|wrong|right|blank|short|long(?:er)?|strong|secure|insecure|(?:un)?safe|(?:un)?known|given|taken|shown|chosen|below"
    rb"|above|there|stale|plain|random|simple|unique|private|public|temporary|broken|clear|reset|fine|okay|ready|weak"
    rb"|e?-?mail|phone|username|google|github|gitlab|apple|microsoft|facebook|oauth2?|saml|oidc|sso|passkey|magic"
)


def told_passwords(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """As in `my sudo password is …`, `log in with NAME / …` and `sign in as NAME with …`."""
    for match in (match for sentence in _SENTENCES for match in signs.matches(sentence, lower)):
        start = match.start("value")
        value = data[start : match.end()] if match["quote"] else data[start : match.end()].rstrip(b".:?")
        if is_stand_in(value) or is_ordinary(value) or _ENGLISH.fullmatch(value.lower().rstrip(b"!")):
            continue
        if "user" not in match.re.groupindex:
            is_told = _WHOSE.search(lower, max(0, match.start() - 60), match.start()) and value.rstrip(b"!").isalpha()
        else:
            is_plain = value.isalpha() and (match["quote"] or (b" / " in match[0] and value.islower()))
            is_told = not _ENGLISH.fullmatch(match["user"]) and (is_plain or is_jumble(value))
        if is_told:
            yield start, start + len(value), "password"
