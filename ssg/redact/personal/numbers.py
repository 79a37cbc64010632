"""Card numbers, IBANs, national ids and phone numbers. The libraries that check them load when one turns up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

from ssg.redact.search_text import Hit
from ssg.redact.signs import RarePattern, Signs

# Shapes that say what they are, with the module of `stdnum` that checks each. Other ids need a label.
_NATIONAL_IDS = {
    "us.ssn": rb"[0-9]{3}-[0-9]{2}-[0-9]{4}",
    "br.cpf": rb"[0-9]{3}\.[0-9]{3}\.[0-9]{3}-[0-9]{2}",
    "ch.ssn": rb"756\.[0-9]{4}\.[0-9]{4}\.[0-9]{2}",
    "cl.rut": rb"[0-9]{1,2}\.[0-9]{3}\.[0-9]{3}-[0-9k]",
    "cn.ric": rb"[1-8][0-9]{5}(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]{4}[0-9x]",
    "es.dni": rb"[0-9]{8}[g-z]",
    "fr.nir": rb"[12] [0-9]{2} [0-9]{2} [0-9]{2} [0-9]{3} [0-9]{3} [0-9]{2}",
    "it.codicefiscale": rb"[a-z]{6}[0-9]{2}[a-t][0-9]{2}[a-z][0-9]{3}[a-z]",
    "kr.rrn": rb"[0-9]{2}[01][0-9][0-3][0-9]-[1-4][0-9]{6}",
    "se.personnummer": rb"[4-9][0-9][01][0-9][0-3][0-9]-[0-9]{4}",
    "mx.curp": rb"[a-z]{4}[0-9]{6}[hm][a-z]{5}[0-9a-z][0-9]",
}
_IBAN = rb"[a-z]{2}[0-9]{2}(?: ?[a-z0-9]{4}) ?[0-9]{4}(?: ?[a-z0-9]{4}){0,5}(?: ?[a-z0-9]{1,3})?"
_CARD = rb"[2-6][0-9]{3}(?:[0-9]{10,12}|(?:[ -][0-9]{4}){3}|[ -][0-9]{6}[ -][0-9]{4,5})"
_INTERNATIONAL = rb"\+[1-9](?:(?:[ .(-]| \(|\)[ -]?)?[0-9]){7,14}"


def _standing_alone(shape: bytes) -> RarePattern:
    """Not as a part of a word, a path or a longer number."""
    sign = rb"[^\w./+-]%b\b" % shape
    return RarePattern(rb"(?<![\w./+-])%b(?![\w*]|[.-][0-9])" % shape, rb"^%b|%b" % (shape, sign), "shapes")


_SHAPES = {name: _standing_alone(shape) for name, shape in _NATIONAL_IDS.items()}
_IBANS, _CARDS, _PHONES = map(_standing_alone, (_IBAN, _CARD, _INTERNATIONAL))
_ISSUED = re.compile(rb"(?:4[0-9]|5[1-5]|2[2-7]|35|6[025])[0-9]{14}|3[47][0-9]{13}|3[068][0-9]{12}")
_OF_CARDS = re.compile(
    rb"card|\b(?:pan|cc|visa|amex|cvv|cvc)\b|[01][0-9]/[23][0-9]\b(?!/)|(?:charge|pay|paid|refund)\w* (?:on|to|with) "
)
_OF_AN_ID = re.compile(rb"(?:id|ts|time\w*|_at|order|ref\w*|trace|seq|imei|tracking|seed|nonce)\W{1,5}\Z")
_UNDER_A_LABEL = {
    "phone": re.compile(rb"(?![0-9]{7,8}(?![ .-]?[0-9]))\+?\(?[0-9](?:[ ./()-]{0,3}[0-9]){6,14}+(?![\w:])"),
    "card": re.compile(rb"[0-9](?:[ -]?[0-9]){12,18}+(?!\w)"),
    "iban": re.compile(rb"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]){11,30}+(?!\w)"),
    "email": re.compile(rb"[\w.+-]{1,64}+@(?![\w.-]*\b(?:example|test|invalid|local(?:host)?)\b)[\w.-]{4,100}+"),
    "national-id": re.compile(rb"(?=(?:[A-Z .-]{0,6}[0-9]){4})[A-Z0-9](?:[ .-]?[A-Z0-9]){6,19}(?!\w)"),
}
_DATE_OR_DECIMAL = re.compile(
    rb"(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9].*|[0-9]++\.[0-9]++|(?:[0-9]{1,3}\.){3}[0-9]{1,3}"
)
# What people type when they need a number, and the ranges that are kept for fiction in North America and Britain.
_MADE_UP = {
    "phone": rb"^1?(?:[0-9]{3})?555[0-9]{4}$|^1?555[0-9]{7}$|7700900|2079460|123456|234567|987654|(.)\1{5}",
    "card": rb"(..)\1{3}|0{6}|123456",
    "iban": rb"12345678",
    "email": rb"NOREPLY",
    "national-id": rb"123456|987654|^(.)\1*$|^078051120$",
}
# The examples of payment providers, of the IBAN registry and of phone libraries that have no such pattern.
_EXAMPLES = b"""
    378282246310005 371449635398431 378734493671000 30569309025904 38520000023237 3056930009020004 36227206271667
    6011000990139424 3530111333300000 3566002020360505 5105105105105100 2223003122003222 4000056655665556
    5200828282828210 5425233430109903 DE89370400440532013000 GB29NWBK60161331926819 GB33BUKB20201555555555
    FR1420041010050500013M02606 NL91ABNA0417164300 BE68539007547034 ES9121000418450200051332 CH9300762011623852957
    AT611904300234573201 12133734253 2133734253 14155238886 16502530000 442083661177 41446681800
"""
_PUBLISHED = frozenset(_EXAMPLES.split())


def by_shape(data: bytes, lower: bytes, signs: Signs) -> Iterator[Hit]:
    """The numbers that need no label."""
    for name, shape in _SHAPES.items():
        for match in signs.matches(shape, lower):
            if _passes(name, match[0]) and not _is_made_up(match[0], "national-id") and not _is_id(match):
                yield *match.span(), "national-id"
    for match in signs.matches(_IBANS, lower):
        # A short word after one in groups reads as its last group.
        number = next((text for text in (match[0], match[0].rpartition(b" ")[0]) if _passes("iban", text)), b"")
        if number and not _is_made_up(number, "iban"):
            yield match.start(), match.start() + len(number), "iban"
    for match in signs.matches(_CARDS, lower):
        # One in ten of all long numbers passes the checksum.
        is_likely = not match[0].isdigit() or _OF_CARDS.search(lower, max(0, match.start() - 100), match.end() + 40)
        if is_likely and _ISSUED.fullmatch(_compact(match[0])) and not _is_id(match) and length_of(match[0], "card"):
            yield *match.span(), "card"
    for match in signs.matches(_PHONES, lower):
        is_added_line = (
            data.endswith(b"\n", 0, match.start()) and b"\n@@ " in data[max(0, match.start() - 500) : match.start()]
        )
        if not is_added_line and (number := _dialled(match[0])) and not _is_made_up(number, "phone"):
            yield match.start(), match.start() + len(number), "phone"


def length_of(value: bytes, kind: str) -> int:
    """How much of the start of `value` is a number of the kind that its label names. Mistyped ones count too."""
    match = _UNDER_A_LABEL[kind].match(value)
    if not match or _is_made_up(match[0], kind) or _DATE_OR_DECIMAL.fullmatch(match[0]):
        return 0
    if kind == "card" and not _passes("luhn", _compact(match[0])):  # A board has cards too.
        return 0
    return match.end()


def _dialled(text: bytes) -> bytes:
    """The phone number that `text` starts with. Without spaces it could be any signed number, so it must be in use."""
    from phonenumbers import (
        NumberParseException,
        ValidationResult,
        is_possible_number_with_reason,
        is_valid_number,
        parse,
    )

    for start in () if re.match(rb"\+[0-9]++\.[0-9]++(?:[ -]|$)", text) else (text, text.rpartition(b" ")[0]):
        with suppress(NumberParseException):
            number = parse(start.decode())
            is_spaced = not re.fullmatch(rb"[+.0-9]++", start)
            is_whole = is_possible_number_with_reason(number) == ValidationResult.IS_POSSIBLE
            if is_valid_number(number) or (is_spaced and is_whole):
                return start
    return b""


def _passes(check: str, number: bytes) -> bool:
    return import_module(f"stdnum.{check}").is_valid(number.decode())


def _compact(number: bytes) -> bytes:
    return re.sub(rb"\W", b"", number).upper()


def _is_made_up(number: bytes, kind: str) -> bool:
    return _compact(number) in _PUBLISHED or bool(re.search(_MADE_UP[kind], _compact(number)))


def _is_id(number: re.Match[bytes]) -> bool:
    return bool(_OF_AN_ID.search(number.string, max(0, number.start() - 20), number.start()))
