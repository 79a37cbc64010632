"""What the name of a field or a column says about a person."""

import re
from functools import lru_cache
from typing import NamedTuple


class Label(NamedTuple):
    """What a label such as `last_name` says of its value."""

    kind: str
    sure: bool = True
    """False of a label such as `name`, which things have too."""


# A label ends in one of these. A space stands for any break between two words, or for none.
NUMBERS = {
    "phone": "(?:mobile |home |work )?phones?|telephone|cellphone|tel|mobile?|mob|cell|ph n(?:o|um)|msisdn"
    "|e 164|whats app|fax|contact n(?:o|umber)|caller id|(?:call|text|ring|reach) (?:back|me|her|him|them)"
    "|tel[eé]f[oó]o?n[oe]?|téléphone|cell?ulare?|m[oó]vil|handy|rufnummer|телефон|电话|手机号?|電話(?:番号)?|전화번호",
    "card": "card|credit card|cc|ccn|pan|kreditkarte|tarjeta",
    "iban": "iban",
    "email": "e mail(?: address)?|mail",
    "national-id": "ssn|social security|national (?:id|insurance)|nino|ni n(?:o|umber)|nhs|sin|itin|tfn"
    "|tax (?:id|n(?:o|umber))|passport"
    "|drivers? (?:s )?licen[cs]e|id card|bsn|cpf|dni|nie|nif|curp|rut|pesel|personnummer|fødselsnummer|cpr|hetu|nir"
    "|codice fiscale|steuer id|ahv|aadhaa?r|nric|снилс|паспорт|身份证号?",
}
_ROLES = (
    "customer|client|patient|employee|member|user|person|contact|holder|cardholder|owner|recipient|beneficiary|payee"
    "|payer|buyer|guest|passenger|driver|rider|student|tenant|applicant|candidate|donor|guardian|parent|spouse|sender"
    "|cust|lead|claimant|billing|shipping|kunde|cliente|cdtr|dbtr"
)
_DETAILS = {
    Label("name"): "(?:first|last|middle|given|family|maiden|legal|sur|fore|f|l) names?|vorname|nachname|pr[eé]nom"
    "|apellidos?|cognome|sobrenome|voornaam|achternaam|nazwisko|фамилия|фио|姓名|氏名",
    Label("name", sure=False): f"name|nm|fullname|displayname|name on card|(?:{_ROLES})(?:name)?"
    "|^(?:first|last|given|family|fn|cn|sn|nom|nome|nombre|naam|imię|имя|名前|이름)",
    Label("birth-date"): "dob|birth (?:date|day)|date of birth|born(?: on)?|geburtsdatum|(?:naissance|nas?cimi?ento)"
    "|geboortedatum|рождения|出生日期|生年月日",
    Label(
        "address"
    ): "(?:mailing )?street(?: address| name)?|(?:home|billing|shipping|mailing|postal|delivery) addr(?:ess)?"
    "|addr(?:ess)? line|zip(?: code)?|post(?:al)? code|strasse|plz|anschrift|direcci[oó]n|endereço|indirizzo|cep|住所",
    Label("account"): "(?:bank account|account n(?:o|umber)|acct n(?:o|um)|id number|kontonummer|cvv|cvc)",
    Label("address", sure=False): "addr|^adr|add?ress?e?|^line|city|town|ort|stadt|ville|ciudad|cidade|адрес|地址",
}
_PATTERNS = {Label(kind): words for kind, words in NUMBERS.items()} | _DETAILS
_SUFFIX = r"(?: ?(?:numbers?|nummer|num|no|nr|[0-9]|home|work|raw|formatted))?"
_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]|[0-9])")
_OF_A_THING = re.compile(
    r"(?:ip|mac|wallet|contract|remote|host|server|bind|listen) addr\w*$"
    r"|\b(?:product|item|plan|company|business|org\w*|store|shop|brand|bank|team|group|project|app|service|event|campaign"
    r"|course|category|department|role|status|type|template|file|host|table|column|field|class|model"
    r"|country|state) name$"
)


@lru_cache(maxsize=4096)
def as_label(name: bytes) -> Label | None:
    """What `name` says, if it is that of something personal."""
    words = _BREAK.sub(" ", name.rpartition(b".")[2].decode(errors="replace") or name.decode(errors="replace"))
    words = words.strip().casefold()
    if _OF_A_THING.search(words):
        return None
    match = _any_label().search(words)
    return list(_PATTERNS)[match.lastindex - 1] if match and match.lastindex else None


@lru_cache(maxsize=1)
def _any_label() -> re.Pattern[str]:
    groups = "|".join(f"({words.replace(' ', ' ?')})" for words in _PATTERNS.values())
    return re.compile(rf"\b(?:{groups}){_SUFFIX}$")
