"""Passwords that people tell in a sentence, where even a plain word may be one."""

import re
from collections.abc import Iterator

from ssg.redact.search_text import Hit
from ssg.redact.signs import RarePattern, Signs
from ssg.redact.values import is_jumble, is_ordinary, is_stand_in

_VALUE = rb"""(?P<quote>[`"'*]{1,3})?(?P<value>[^\s`"'*,;()\\]{5,64}+)(?!\()"""
_USER = rb"""[`"'*]{0,3}(?P<user>[\w.@+-]{2,60}+|\[redacted:email\])[`"'*]{0,3}"""
_SIGN_IN = rb"(?:log(?:ged|ging)?[ -]?(?:in|on)|sign(?:ed|ing)?[ -]?in|cred(?:ential)?s)"
_FOR = rb"(?: (?:for|of|to|on)(?: [\w.@-]{1,40}+){1,3}?)?"
_ENDS_CLAUSE = rb"(?=[`\"'*,;)\r\n]|(?<=[.!]) | (?:if|and|so|but|then|please|for|-) )"
_IS = RarePattern(
    rb"p(?:ass(?:word|phrase|code)|wd?)%b(?: is|'s)(?: now| still)?:? %b%b" % (_FOR, _VALUE, _ENDS_CLAUSE),
    rb"p(?:ass(?:word|phrase|code)|wd?)(?:'s| is| for| of| to| on)[: ]",
)
_GIVEN = RarePattern(
    rb"password(?:%b to)? %b" % (_FOR, _VALUE),
    rb"(?:use|use the|and) password |password (?:for|of|to|on) ",
)
_PAIR = RarePattern(
    rb"%b(?: [\w.:/-]{1,40}+){0,5}?(?: with| as| using| are| is|:) %b"
    rb"(?: / |(?<=`)/| (?:with|and)(?: the)?(?: password)? )%b" % (_SIGN_IN, _USER, _VALUE),
    rb"%b(?: [\w.:/-]+)*:? \S+(?: / |`/| with | and )" % _SIGN_IN,
)
# The password must be a certain one, and the sentence no condition.
_WHOSE = re.compile(
    rb"(?<!if )(?<!when )(?<!that )(?<!sure )\b(?:my|our|the|its|his|her|their)(?: [\w'-]++){0,3} \Z"
    rb"|\b(?:root|sudo|admin|db|ssh|wi-?fi) \Z"
)
_WAS_SET = re.compile(rb"\b(?:set|reset|changed?|updated?)(?: [\w'-]++){0,4} \Z")
_IS_TO_USE = re.compile(rb"\b(?:use(?: the)?|user(?:name)? (?!name|id )\S++ and) \Z")
# `Use password managers` and `a user and password prompt` give none.
_NOUN = re.compile(rb"[a-z]*(?:s|[eo]r|y|th|ure|nce|ate|ize|auth|field|form|instead|input|change|update|storage)")
# What is said of a password, and the ways to sign in.
_ENGLISH = re.compile(
    rb"[a-z-]*(?:ed|ing|ly|[ai]ble|[st]ive|[ae]nt|ory|less|ful|ous|ect|[vl]id|[cnr]al|where|text|tion)"
    rb"|wrong|right|blank|short|long(?:er)?|strong|secure|insecure|(?:un)?safe|(?:un)?known|given|taken|shown|chosen|below"
    rb"|above|there|stale|plain|random|simple|unique|private|public|temporary|broken|clear|reset|fine|okay|ready|weak"
    rb"|e?-?mail|phone|username|google|github|gitlab|apple|microsoft|facebook|oauth2?|saml|oidc|sso|passkey|magic"
)


def told_passwords(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """As in `my sudo password is …`, `use the password …`, `log in with NAME / …` and `sign in as NAME with …`."""
    for sentence, is_told in ((_IS, _is_stated), (_GIVEN, _is_given), (_PAIR, _is_paired)):
        for match in signs.matches(sentence, lower):
            start = match.start("value")
            value = data[start : match.end()] if match["quote"] else data[start : match.end()].rstrip(b".:?")
            is_other = is_stand_in(value) or is_ordinary(value) or _ENGLISH.fullmatch(value.lower().rstrip(b"!"))
            if not is_other and is_told(match, value):
                yield start, start + len(value), "password"


def _is_stated(match: re.Match[bytes], value: bytes) -> bool:
    return value.rstrip(b"!").isalpha() and _follows(_WHOSE, match)


def _is_given(match: re.Match[bytes], value: bytes) -> bool:
    is_word = value.isalpha() and (match["quote"] or (len(value) >= 8 and not _NOUN.fullmatch(value.lower())))
    return bool(is_word) and _follows(_WAS_SET if b" to " in match[0] else _IS_TO_USE, match)


def _is_paired(match: re.Match[bytes], value: bytes) -> bool:
    is_word = value.isalpha() and (match["quote"] or (b" / " in match[0] and value.islower()))
    return bool(is_word or is_jumble(value)) and not _ENGLISH.fullmatch(match["user"])


def _follows(words: re.Pattern[bytes], match: re.Match[bytes]) -> bool:
    return bool(words.search(match.string, max(0, match.start() - 60), match.start()))
