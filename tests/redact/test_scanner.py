import base64
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import kingfisher_sdk
import pytest

from ssg.errors import SsgError
from ssg.redact import scanner
from ssg.redact.scanner import catalog, export
from ssg.redact.scanner.sieve import _WORDLESS, Sieve
from ssg.system.cache import cache_folder
from tests.redact.made_up import secrets

SECRETS = secrets()
TOKEN = SECRETS["gitlab"].value.encode()
FOUND = {(0, len(TOKEN), "gitlab-pat")}
VERSION = kingfisher_sdk.__version__


@pytest.fixture
def restart(monkeypatch):
    """Forget what was loaded, as a new process would."""
    for name in ("_load", "_all_rules"):
        monkeypatch.setattr(scanner, name, cache(getattr(scanner, name).__wrapped__))


@pytest.fixture(scope="module")
def exported():
    return export.export_rules()


@pytest.fixture
def unpackaged(restart, exported, tmp_path, monkeypatch):
    """No rules in the package or the cache. Gives a list that grows with each export."""
    exports = []
    monkeypatch.setenv("SSG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(catalog, "PACKAGED", tmp_path / "packaged.json")
    monkeypatch.setattr(catalog, "export_rules", lambda: exports.append(1) or exported)
    return exports


def run(code, *args, **environment):
    command = [sys.executable, "-c", f"{code}; from ssg.__main__ import run; run()", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def write_logs(folder, count):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.json").write_text(json.dumps([{"role": "user", "content": f"Hello {number}"}]), "utf-8")
    return folder


def test_the_sieve_and_single_rules_find_what_the_whole_catalog_does(restart, monkeypatch):
    # The secret half of a pair is looked for only where the other half is.
    texts = [planted.text.encode() for name, planted in SECRETS.items() if name != "aws-secret"]
    texts.append(f"{SECRETS['aws-key-id'].text}\n{SECRETS['aws-secret'].text}".encode())
    texts += [encode(text) for text in texts for encode in (base64.b64encode, base64.urlsafe_b64encode)]
    rule_by_rule = [set(scanner.scan(text)) for text in texts]
    assert not scanner._all_rules.cache_info().currsize
    monkeypatch.setattr(scanner, "_load", lambda: None)
    for text, found in zip(texts, rule_by_rule, strict=True):
        expected = set(scanner.scan(text))
        # Of two rules that match at one place, the whole catalog reports one.
        assert expected <= found and {hit[:2] for hit in found} == {hit[:2] for hit in expected}
    assert sum(map(bool, rule_by_rule)) > 45


@pytest.mark.parametrize(
    ("pattern", "match", "miss"),
    [
        (r"pass\s=[\s;]x", b"pass\v=\vx", b"pass_=_x"),
        (r"(?x)\bsession=[a-z]{3,2048}\b", b"session=" + b"a" * 1500, b"session=ab"),
        (r"(?i)Brace\{3}[^\]s]{2}", b"BRACE{3}\xe2\x80", b"brace{3}ss"),
        (r"\Awhole-[0-9]{20}\z", b"x " + base64.b64encode(b"whole-" + b"1" * 20), b"whole-" + b"1" * 21),
        (rf"name{''.join(_WORDLESS[:3])}v-[0-9]{_WORDLESS[3]}end", b'name_x" => "v-1;end', b"name v-1;end"),
        (r"odd\?{3}>{19}", base64.urlsafe_b64encode(b"odd???" + b">" * 19), b"odd???>"),
    ],
)
def test_the_sieve_reads_a_pattern_as_the_scanner_does(pattern, match, miss):
    sieve = Sieve({"rule": pattern, "other": "key[0-9]"})
    assert (sieve.rules_for(match), sieve.rules_for(miss)) == ({"rule"}, set())


def test_a_pattern_that_the_sieve_cannot_read_is_always_needed():
    assert Sieve({"rule": "(?x) a b", "other": "key[0-9]"}).rules_for(b"text") == {"rule"}


def test_ordinary_text_loads_no_rule(restart):
    assert not list(scanner.scan(b"The secret key is in the vault, with the API token."))
    assert not scanner._load()._scanners


def test_a_sieve_that_lets_nothing_through_loses_no_detection(restart, monkeypatch):
    monkeypatch.setattr(Sieve, "rules_for", lambda *_: set())
    assert set(scanner.scan(TOKEN)) == FOUND


def test_packaged_rules_are_used_as_they_are(unpackaged, exported):
    catalog.PACKAGED.write_bytes(exported)
    assert (set(scanner.scan(TOKEN)), unpackaged) == (FOUND, [])


@pytest.mark.parametrize("packaged", [None, b'{"version": "0.1", "rules": {}}', b'{"version": "1.'])
def test_rules_that_are_missing_or_of_another_version_are_exported_once(unpackaged, packaged):
    if packaged:
        catalog.PACKAGED.write_bytes(packaged)
    with ThreadPoolExecutor(4) as pool:
        assert all(loaded.rules for loaded in pool.map(catalog.load_catalog, [VERSION] * 4))
    assert (set(scanner.scan(TOKEN)), unpackaged) == (FOUND, [1])


def test_a_damaged_copy_in_the_cache_is_made_again(unpackaged, exported):
    copy = cache_folder("rules") / f"{VERSION}-{export.FILE_NAME}"
    copy.write_bytes(exported[:1000])
    assert set(scanner.scan(TOKEN)) == FOUND
    assert copy.read_bytes() == exported


def test_a_cache_that_cannot_be_written_loses_no_detection(unpackaged, tmp_path):
    (tmp_path / "cache").touch()
    assert set(scanner.scan(TOKEN)) == FOUND


def test_a_cache_that_cannot_be_written_is_mentioned_once_whatever_the_workers(tmp_path):
    (tmp_path / "cache").touch()
    logs = write_logs(tmp_path / "logs", 150)
    done = run("pass", "build", logs, "-o", tmp_path / "out", "--jobs", 2, SSG_CACHE_DIR=str(tmp_path / "cache"))
    assert done.returncode == 0
    assert done.stderr.count(f"warning: {tmp_path / 'cache'}: the cache cannot be written") == 1


def test_rules_that_stop_working_on_their_own_lose_no_detection(restart, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "PACKAGED", tmp_path / "packaged.json")
    catalog.PACKAGED.write_bytes(exported.replace(b'"min_entropy":0.0', b'"min_entropy":99.0'))
    assert set(scanner.scan(TOKEN)) == FOUND
    assert scanner._all_rules.cache_info().currsize


def test_without_re2_the_whole_catalog_is_used(restart, monkeypatch):
    monkeypatch.delitem(sys.modules, "ssg.redact.scanner.sieve")
    monkeypatch.setitem(sys.modules, "re2", None)
    assert set(scanner.scan(TOKEN)) == FOUND


def test_a_scanner_that_finds_nothing_is_an_error(restart, monkeypatch):
    monkeypatch.setattr(kingfisher_sdk.Scanner, "scan", lambda self, data: [])
    with pytest.raises(SsgError, match="does not find a known key"):
        list(scanner.scan(TOKEN))


@pytest.mark.parametrize("command", ["build {logs} -o {out}", "page {log} -o {out}/a.html", "add {log} --to {out}"])
def test_a_scanner_that_cannot_be_imported_stops_the_command(tmp_path, command):
    logs, out = write_logs(tmp_path / "logs", 3), tmp_path / "out"
    words = [word.format(logs=logs, log=logs / "0.json", out=out) for word in command.split()]
    done = run("import sys; sys.modules['kingfisher_sdk'] = None", *words)
    assert done.returncode == 1
    assert re.fullmatch(r"error: kingfisher-secret-scanner cannot be loaded .* Install ssg again.*\n", done.stderr)
    assert not [file for file in out.rglob("*") if file.is_file() and file.stat().st_size]


def test_the_export_has_its_notices_and_the_rules_that_we_replace_and_cannot_validate_a_key(exported):
    content = json.loads(exported)
    assert "MongoDB" in content["notice"] and "Betterleaks" in content["notice"] and "Apache" in content["licence"]
    assert set(scanner._REPLACED) <= set(content["rules"])
    assert b'"validation":' not in exported and b'"revocation":' not in exported


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, ssg.redact; print({'kingfisher_sdk', 're2', 'PIL', 'ssg.redact.search'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
