import base64
import json
import random
import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssg.errors import SourceError
from ssg.redact import find_secrets, redact, search
from ssg.redact.rules import custom
from ssg.rendering.text import markdown, plain
from ssg.settings import RedactSettings
from tests.redact.made_up import ALNUM, secrets

SECRETS = secrets()
TOKEN = SECRETS["gitlab"].value
WORD = SECRETS["env-password"].value


def clean(value, **options):
    return redact(value, RedactSettings(**options))[0]


@pytest.mark.parametrize("name", SECRETS)
@pytest.mark.parametrize("frame", ["{}", "Use {}.", "a ({}), b", "`{}`", "one\r\n{}\r\ntwo", "é “{}”", "**{}**"])
def test_each_kind_of_secret_goes_wherever_it_stands(name, frame):
    text = frame.format(SECRETS[name].text)
    result = clean(text)
    assert SECRETS[name].value not in result
    assert result.count("\n") == text.count("\n")
    assert clean(result) == result


@pytest.mark.parametrize(
    "text",
    [
        "PASSWORD=«swordfish»",
        "export PGPASSWORD='«two words»'",
        "  POSTGRES_PASSWORD: «swordfish»",
        "  password: «swordfish»\n",
        "DB_PASS=«p4$$w(rd»",
        "SMTP_PASSWORD=«Tr0ub4dor&3»",
        'password: str = "«hunter2»"',
        'os.environ["DB_PASSWORD"] = "«hunter2»"',
        '{\\"password\\": \\"«hunter2»\\"}',
        ":password => '«hunter2»'",
        "<password>«hunter2»</password>",
        "**Password:** «hunter2»",
        "my password is «hunter2».",
        "machine example.com login dev password «hunter2»",
        "Server=db;Uid=sa;Pwd=«hunter2»;Encrypt=true",
        "- name: DB_PASSWORD\n  value: «hunter2»",
        "mysql -u root -p«hunter2» shop",
        "login --password «swordfish» --verbose",
        "redis://:«hunter2»@cache:6379",
        "https://dev:«p@ss-w0rd»@example.com/a",
        "https://«0f3a9c1d77b2e4a6c8d0f1e2»@example.com/a.git",
        "JWT_SECRET=«purple-monkey-dishwasher»",
        "MAPS_KEY=«0f3a9c1d77b2e4a6c8d0f1e2»",
        "?a=1&access_token=«0f3a9c1d77b2e4a6»&b=2",
        "X-Api-Key: «0f3a9c1d-77b2-44a6-88d0-f1e20f3a9c1d»",
        "Set-Cookie: id=«0f3a9c1d77b2»; Path=/account/2024; HttpOnly",
        "Author: Dev <«dev@example.com»>",
        "first\\n«dev+tag@example.co.uk»",
        "keys/«dev@example.io».jsonl.zst",
        "ENV API_TOKEN «0f3a9c1d77b2e4a6»",
        "\x1b[1;32m«dev@example.com»\x1b[0m",
        "«dév@example.fr»",
        "DB_PASSWORD=«hunter2»",
        "DB_PASSWORD=«supersecret»",
        "DB_PASSWORD=«my.maple.tree»",
        "DB_HOST=db\nDB_PASSWORD=«correct horse battery»\nDB_USER=app",
        "PGPASSWORD=«swordfish» psql shop\n",
        "DB_PW=«swordfish»",
        "CACHE_PASSWORD=«swordfish»",
        "REDIS_REQUIRE_PASS=«swordfish»",
        "tool -u root --password «swordfish» shop",
        "DB_PASSWORD=«<7Gq{x}dT;k=2@fW»",
        "DB_PASSWORD=${DB_PASSWORD:-«swordfish»}",
        "environment:\n  POSTGRES_PASSWORD: «Swordfish»\n",
        "[client]\npassword = «swordfish»\n",
        "password: >-\n  «hunter2»",
        '12→  - name: DB_PASSWORD\n13→    value: "«swordfish»"',
        "kind: Secret\nmetadata:\n  name: a\ndata:\n  billing: «0f3a9c1d77b2»\ntype: Opaque",
        "data:\n  billing: «0f3a9c1d77b2»\nkind: Secret\n",
        '{"name": "DB_PASSWORD", "value": "«swordfish»"}',
        '<add key="ApiKey" value="«0f3a9c1d77b2»" />',
        '<property name="db.password">«swordfish»</property>',
        "<name>db.password</name>\n<value>«swordfish»</value>",
        'variable "db_password" {\n  default = "«swordfish»"\n}',
        "machine example.com\n  login dev\n  password «swordfish»",
        "db.example.com:5432:shop:app:«swordfish»",
        "host=db user=app password=«swordfish» dbname=shop",
        "postgres://app:«a/b#c7d»@db/shop",
        "app:«swordfish»@tcp(db:3306)/shop",
        "jdbc:oracle:thin:app/«swordfish»@db:1521:shop",
        "curl https://example.com \\\n  -u dev:«swordfish»",
        "curl -b 'sid=«0f3a9c1d77b2»' https://example.com",
        "docker login -u dev -p «swordfish» example.com",
        "sshpass -p '«swordfish»' ssh -p 2222 box",
        "redis-cli -h cache -a «swordfish» ping",
        "echo '«swordfish»' | sudo -S true",
        "mvn -Ddb.password=«swordfish» test",
        "CREATE USER app IDENTIFIED BY '«swordfish»';",
        "ALTER USER app PASSWORD '«swordfish»';",
        "process.env.JWT_SECRET || '«swordfish»'",
        'source.setPassword("«swordfish»");',
        'get(url, auth=("dev", "«swordfish»"))',
        "the admin password for staging is «hunter2»",
        "I set the password to «correct-horse-battery».",
        "use the API key «0f3a9c1d77b2e4a6» here",
        "| password | «hunter2» |",
    ],
)
def test_only_the_value_is_replaced(text):
    before, value, after = text.replace("»", "«").split("«")
    result = clean(before + value + after)
    assert result.startswith(before + "[redacted:")
    assert result[len(before) :].partition("]")[2] == after


@pytest.mark.parametrize(
    "text",
    [
        "password = get_password()",
        "connect(password=password, token=self.token)",
        "password: string;",
        "    password: Optional[str] = None",
        "password = os.environ['DB_PASSWORD']",
        "const apiKey = process.env.API_KEY_2;",
        'auth := &transporthttp.BasicAuth{Username: "user"}',
        "password2 = password1",
        "PASSWORD=${DB_PASSWORD} TOKEN=$TOKEN API_KEY=<your key> SECRET=changeme",
        'api_key = "your-api-key-here"',
        'password: "{{ vault_password }}"',
        '"password": "Enter your password"',
        "The password is required, and the token is invalid.",
        "max_tokens=4096, token_count: 123456789012",
        "--- PASS: TestResolveMaxRefUpdatesPerPush (0.00s)",
        "PWD=/srv/app OLDPWD=/srv",
        "PASSWORD_FILE=/run/secrets/db",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "key: 550e8400-e29b-41d4-a716-446655440000",
        '"nextPageToken": "0f3a9c1d77b2e4a6c8d0f1e2"',
        "git@github.com:org/repo.git ssh://deploy@example.com/repo",
        "pkg@1.2.3 @scope/pkg@latest icon@2x.png actions/checkout@v4 a@b.transpose",
        "+@pytest.mark.parametrize\\n@app.post",
        "Co-Authored-By: Bot <noreply@example.com>, user@example.com",
        "postgres://user:password@localhost http://localhost:8080?next=a@b",
        "Authorization: Bearer $TOKEN, Authorization: `Bearer ${token}`",
        "AK" + "IAIOSFODNN7EXAMPLE",
        "sk-learn-compatible-estimator-interface task-0f3a9c1d77b2e4a6c8d0f1e2",
        'if line == "-----BEGIN RSA PRIVATE' + ' KEY-----":\n    return parseEncryptedPrivateKeyBlock(line)',
        "https://example.com/home/about src/pages/home/index.tsx GET /users/42 /Users/Shared/a /home/$USER/a",
        "--home-dir nav-home-link",
        "  _S_token_ord_char,\n  _S_token_oct_num,\n",
        "client_secret_value: &client_secret_value\n",
        "forget-passphrase|forward-char|group-reply|help2",
        "q7Wz2Lk9Xv4Tb8Rm3Hc6/db_PW9x2Kq7Lm4Zr8Tn3Vb6Yc1Xd5\nr8Tn3Vb6Yc1Xd5q7Wz2Lk9Xv4Tb8Rm3Hc6\n",
        "Give them in the --username and --password options\n",
        "adduser -u root --disabled-password $Username",
        'CHALLENGE_PASSWORD: "challengePassword"',
        "if(r.password=null,t.at(-1)!=r.check)",
        "--debugTokenExpression-value:#6c6c6ccc;",
        ":param Ed448PrivateKey|Ed448PublicKey key:",
        "API_KEY: Incomplete\nPASSWORD: SecretStr\nprivate_key: Ed25519PrivateKey",
        "connect(\n    host=host,\n    password=hashed\n)",
        "PASSWORD=settings.DB_PASSWORD\nTOKEN=$(cat token)\nSECRET=%APP_SECRET%",
        'RESET_PASSWORD = "reset"\nRENDER_PASS=shadow',
        'token = r"[-!#$%&*+.^_0-9a-zA-Z]+"',
        "The password is base64-encoded. Pass the password to argon2id, or use --password instead.",
        "`--live-multi-pass`: Improves quality",
        '<a href="/password">Reset</a> <input type="password" value="Submit">',
        "{ name: 'password', value: formValue },",
        "secret: tls-cert-name\n",
        "token=e.a,n=t.b2c,r=i&&o;",
        "['queueTriggerToken', 'fontCMapEncoding']",
        'keyring.get_password("service", "user")',
        "docker login example.com && mkdir -p build",
        "curl https://example.com | sort -u file:name",
        "curl -u $NAME:$PASSWORD https://example.com",
        "kind: ConfigMap\ndata:\n  build: 0f3a9c1d77b2\n---\nkind: Secret\n",
        "http://localhost:3000/@vite/client hf_hub_download_with_retries",
    ],
)
def test_code_and_placeholders_stay(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "path",
    [
        "/home/{}/a",
        "cd /Users/{}",
        "file:///Users/{}/a",
        "C:\\Users\\{}\\a",
        "c:\\\\users\\\\{}\\\\a",
        "C:\\Users\\{}\\.ssh",
        "/mnt/c/Users/{}/a",
        "PATH=/bin:/home/{}/bin",
        "--- a/home/{}/a",
        "\x1b[1m/home/{}/a",
        "%2FUsers%2F{}%2Fa",
        ".claude/projects/-Users-{}-code-app",
        "-home-{}-app",
        "C--Users-{}-app",
        "/home/{0}/a and /backup/home/{0}/a",
        "\\\\wsl$\\Ubuntu\\home\\{}\\a",
        "HOME=/home/{0}\nUSER={0}\nLOGNAME={0}\nuid=1000({0})",
        "{0}@box:~$ pwd\n/home/{0}",
        "/home/{0}\ndrwxr-xr-x  2 {0} {0} 4096 a",
    ],
)
def test_a_home_folder_loses_its_name(path):
    assert clean(path.format("dev")) == path.format("USER")


def test_a_name_of_several_words_goes_whole():
    paths = ["C:\\Users\\Dev User\\a", "/Users/dev.user/a", "-Users-dev-user-a", "/home/dév/a"]
    assert clean(paths) == ["C:\\Users\\USER\\a", "/Users/USER/a", "-Users-USER-a", "/home/USER/a"]


@pytest.mark.parametrize("prefix", ["{:>4}→", "{:>6}\t", "key.pem-{}-", "+", "> "])
@pytest.mark.parametrize("lines", [slice(None), slice(3), slice(1, None)], ids=["whole", "head", "tail"])
def test_a_private_key_goes_whatever_is_in_front_of_its_lines(prefix, lines):
    key = SECRETS["private-key"].text.split("\n")[lines]
    result, findings = redact("\n".join(prefix.format(n) + line for n, line in enumerate(key)), RedactSettings())
    expected = [line if "-----" in line else "[redacted:private-key]" for line in key]
    assert result.split("\n") == [prefix.format(n) + line for n, line in enumerate(expected)]
    assert [(finding.kind, finding.count) for finding in findings] == [("private-key", 1)]


def test_a_private_key_goes_from_a_json_string():
    result = json.loads(clean(json.dumps(SECRETS["private-key"].text)))
    assert result.split("\n")[1:-1] == ["[redacted:private-key]"] * 3


BREAKS = ["\x1b[01;31m\x1b[K", "\x1b]8;;https://example.com\x1b\\", "\x1bkx\x9c", "\x9b0m", "\0", "\u202e", "\u200b"]
BREAKS += ["é\b", "ab\b\b", "\r", "\ud800", "\U0001fffe", "\ufdd0", "&#8203;", "**", "\\u001b[0m"]


@pytest.mark.parametrize("mark", BREAKS)
def test_hidden_characters_do_not_save_a_secret(mark):
    assert clean(f"a {TOKEN[:9]}{mark}{TOKEN[9:]} b") == "a [redacted:gitlab-pat] b"


@pytest.mark.parametrize("spelling", ["\\-", "&#45;", "&#x2d;", "%2D", "%252D", "\\u002d"])
def test_escapes_do_not_save_a_secret(spelling):
    assert clean(f"a {TOKEN.replace('-', spelling)} b") == "a [redacted:gitlab-pat] b"


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, len(TOKEN)), st.sampled_from(BREAKS)), max_size=4), st.sampled_from(["", "50%\r"])
)
def test_rendering_never_puts_a_secret_together_again(marks, before):
    text = TOKEN
    for at, mark in sorted(marks, reverse=True):
        text = text[:at] + mark + text[at:]
    result = clean(before + text)
    assert TOKEN not in plain(result) + markdown(result).striptags()


def test_a_key_in_base64_goes():
    encoded = base64.b64encode(f"token: {TOKEN} and some more text".encode()).decode()
    assert clean(f"data: {encoded}") == "data: [redacted:gitlab-pat]"


def test_a_found_value_goes_where_it_has_no_context():
    word = WORD + '/é" x'
    copies = [word, f"a{word}b", quote(word, safe=""), json.dumps(word), word[:4] + "\x1b[0m" + word[4:]]
    result = clean([f"password = '{word}'", *copies])
    assert result[1:] == [frame.format("[redacted:password]") for frame in ("{}", "a{}b", "{}", '"{}"', "{}")]


def test_a_password_is_followed_without_its_user_name_and_into_base64():
    copies = [WORD, base64.b64encode(WORD.encode()).decode()]
    assert clean([f"curl -u dev:{WORD} https://example.com", *copies])[1:] == ["[redacted:password]"] * 2


def test_a_stock_password_goes_only_where_it_is_set():
    assert clean(["DB_PASSWORD=postgres", "image: postgres"]) == ["DB_PASSWORD=[redacted:password]", "image: postgres"]


@pytest.mark.parametrize("name", ["github", "github-fine-grained", "gitlab", "stripe", "google", "npm", "groq", "jwt"])
def test_a_key_that_was_cut_short_goes(name):
    key = SECRETS[name].value
    assert re.fullmatch(r"Use \[redacted:[a-z-]+\]…", clean(f"Use {key[: max(23, len(key) * 2 // 3)]}…"))


def test_a_private_key_in_base64_goes():
    encoded = base64.b64encode(SECRETS["private-key"].text.encode()).decode()
    assert clean(f"tls: {encoded}") == "tls: [redacted:private-key]"


@pytest.mark.parametrize(("signs", "most_missed"), [("", 0.01), ("+/", 0.01), ("!#$%&()*+,-./:;<=>?@[]^_{|}~", 0.03)])
def test_generated_values_after_a_name_are_seldom_missed(signs, most_missed):
    source = random.Random(0)
    frames = ["DB_PASSWORD={}", "API_TOKEN={}", "password: {}", "api_key: {}", 'token = "{}"'] * 100
    values = ["".join(source.choices(ALNUM + signs, k=16)) for _ in frames]
    results = clean(list(map(str.format, frames, values)))
    missed = [text for text, value in zip(results, values, strict=True) if value[:6] in text or value[-6:] in text]
    assert len(missed) <= most_missed * len(values)


def test_hundreds_of_values_are_all_followed():
    words = [f"{WORD[n % 5 :]}{n}q" for n in range(300)]
    result = clean(["\n".join(f"PASSWORD={word}" for word in words), " ".join(words)])
    assert result[1].split() == ["[redacted:password]"] * 300


def test_a_value_is_followed_through_a_log_too_big_for_one_search(monkeypatch):
    monkeypatch.setattr(search, "_BATCH_SIZE", 1)
    assert WORD not in "".join(clean([f"before {WORD}", f"PASSWORD={WORD}", f"after {WORD}"]))


def test_a_copy_that_was_cut_short_goes():
    key = SECRETS["pypi"].value
    assert clean([key, f"Use {key[:70]}…", key[:20]])[1:] == ["Use [redacted:pypi-upload-token]…", key[:20]]


def test_a_short_value_is_not_cut_out_of_other_words():
    assert clean(["PASSWORD=orang3", "orang3 orang3s"])[1] == "[redacted:password] orang3s"


def test_a_plain_word_goes_only_where_it_is_called_a_password():
    texts = ["PASSWORD=orange", "An orange. The password is `orange`."]
    assert clean(texts) == ["PASSWORD=[redacted:password]", "An orange. The password is `[redacted:password]`."]


def test_settings_add_strings_and_patterns():
    result = clean(
        "é Project\nFalcon, project falcon, TICKET-12", strings=("Project Falcon",), patterns=(r"TICKET-\d+",)
    )
    assert result == "é [redacted:custom]\n[redacted:custom], [redacted:custom], [redacted:custom]"


def test_own_rules_leave_placeholders_alone():
    options = {"strings": ("redacted", "user", "", " "), "patterns": ("x*", "l]")}
    once = clean("dev@example.com /home/dev/a", **options)
    assert once == clean(once, **options) == "[redacted:email] /home/USER/a"


def test_settings_allow_values_and_switch_classes_off():
    text = f"dev@example.com /home/dev/a {TOKEN}"
    assert clean(text, allow=("dev@example.com", "/home/dev", TOKEN)) == text
    assert clean(text, off=("email", "home", "secret")) == text
    assert clean(text, off=("home",)) == "[redacted:email] /home/dev/a [redacted:gitlab-pat]"


@pytest.mark.skipif(not hasattr(custom.signal, "setitimer"), reason="needs interval timers")
def test_a_pattern_that_backtracks_fails_the_log_and_skips_nothing(monkeypatch):
    monkeypatch.setattr(custom, "SECONDS", 0.05)
    with pytest.raises(SourceError, match="pattern 2 under"):
        clean("a" * 60 + "!", patterns=("b", "(a+)+$"))


def test_find_secrets_gives_lines():
    found = find_secrets(f"a\n{TOKEN}\n\ndev@example.com", RedactSettings())
    assert [(finding.kind, finding.line) for finding in found] == [("gitlab-pat", 2), ("email", 4)]


PIECES = (
    [planted.text for planted in SECRETS.values()] + BREAKS + [" ", "\n", '"', "=", "@", "\\", "password", "/home/"]
)


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
def test_redacting_twice_changes_nothing_and_keeps_the_lines(text):
    once = clean(text)
    assert clean(once) == once
    assert once.count("\n") == text.count("\n")
