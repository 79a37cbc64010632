"""Made-up secrets, assembled at run time so that no scanner finds one in this repository."""

import base64
import json
import random
import string
import zlib
from typing import NamedTuple

ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
BASE32 = string.ascii_uppercase + "234567"


class Planted(NamedTuple):
    text: str
    """The secret, with whatever context gives it away."""
    value: str


def secrets(seed=0):
    """One secret of each kind, by name."""
    source = random.Random(seed)

    def chars(length, alphabet=ALNUM):
        while True:
            text = "".join(source.choices(alphabet, k=length))
            if alphabet != ALNUM or (any(map(str.isdigit, text)) and text[0].isalpha()):
                return text

    def digits(length):
        return chars(length, "123456789")

    def segment(content):
        return base64.urlsafe_b64encode(json.dumps(content).encode()).decode().rstrip("=")

    def with_checksum(body):
        number, alphabet = zlib.crc32(body.encode()), string.digits + string.ascii_uppercase + string.ascii_lowercase
        return body + "".join(alphabet[number // 62**power % 62] for power in reversed(range(6)))

    def pem(label):
        edge = "-----{} " + label + " KEY-----"
        return "\n".join([edge.format("BEGIN"), chars(64), "{}", chars(10) + "==", edge.format("END")])

    table = {
        "github": ("{}", "ghp" + "_" + with_checksum(chars(30))),
        "github-fine-grained": ("{}", "github" + "_pat_" + chars(22) + "_" + chars(59)),
        "gitlab": ("{}", "glpat" + "-" + chars(20)),
        "anthropic": ("{}", "sk-" + "ant-api03-" + chars(93) + "AA"),
        "openai": ("{}", "sk-" + "proj-" + chars(74) + "T3Blb" + "kFJ" + chars(74)),
        "openrouter": ("{}", "sk-" + "or-v1-" + chars(64, HEX)),
        "google": ("{}", "AI" + "za" + chars(35)),
        "slack": ("{}", "xox" + f"b-{digits(12)}-{digits(12)}-" + chars(24)),
        "slack-webhook": ("https://hooks.slack" + ".com/services/T0A1B2C3D/B0A1B2C3D4E/{}", chars(24)),
        "stripe": ("{}", "sk" + "_live_" + chars(32)),
        "sendgrid": ("{}", "SG" + "." + chars(22) + "." + chars(43)),
        "npm": ("{}", "npm" + "_" + with_checksum(chars(30))),
        "pypi": ("{}", "pypi-" + "AgEIcHlwaS5vcmc" + chars(70)),
        "hugging-face": ("{}", "hf" + "_" + chars(34, string.ascii_letters)),
        "digitalocean": ("{}", "dop" + "_v1_" + chars(64, HEX)),
        "shopify": ("{}", "shp" + "at_" + chars(32, HEX)),
        "groq": ("{}", "gsk" + "_" + chars(52)),
        "linear": ("{}", "lin" + "_api_" + chars(40)),
        "jwt": ("{}", ".".join([segment({"alg": "HS256"}), segment({"sub": chars(20)}), chars(43)])),
        "aws-key-id": ("{}", "AK" + "IA" + chars(16, BASE32)),
        "aws-secret": ("aws_secret_access_key = {}", chars(20) + "/" + chars(19)),
        "env-password": ("DB_PASSWORD={}", chars(12)),
        "yaml-password": ("password: {}", chars(14)),
        "json-secret": ('"client_secret": "{}"', chars(24)),
        "flag-token": ("deploy --token {}", chars(32, HEX)),
        "url-password": ("postgres://app:{}@db.internal:5432/app", chars(14)),
        "signed-url": ("https://example.com/a.zip?sv=1&sig={}", chars(40)),
        "bearer": ("Authorization: Bearer {}", chars(30)),
        "basic": ("Authorization: Basic {}", base64.b64encode(f"dev:{chars(14)}".encode()).decode()),
        "cookie": ("Cookie: theme=dark; sid={}", chars(26)),
        "private-key": (pem("RSA PRIVATE"), chars(64)),
        "email": ("{}@example.org", "dev." + chars(8).lower()),
        "home": ("/home/{}/project", "dev" + chars(8).lower()),
    }
    return {name: Planted(context.replace("{}", value), value) for name, (context, value) in table.items()}
