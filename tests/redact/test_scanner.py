import shutil
import subprocess
import sys
import threading

import kingfisher_sdk
import pytest

from ssg.cache import cache_folder
from ssg.errors import SourceError
from ssg.redact import scanner, warm_up
from tests.redact.made_up import secrets

SECRETS = secrets()
TOKEN = SECRETS["gitlab"].value.encode()
FOUND = {(0, len(TOKEN), "gitlab-pat")}


@pytest.fixture
def restart(monkeypatch):
    """Forget what was loaded, as a new process would."""

    def forget():
        monkeypatch.setattr(scanner, "_scanners", {})
        monkeypatch.setattr(scanner, "_catalog", {})

    forget()
    list(scanner.scan(b"fills the cache"))
    forget()
    return forget


@pytest.fixture
def own_cache(restart, tmp_path, monkeypatch):
    shutil.copytree(cache_folder("rules"), tmp_path / "rules")
    monkeypatch.setenv("SSG_CACHE_DIR", str(tmp_path))
    return tmp_path / "rules"


def test_the_sieve_and_single_rules_find_what_the_whole_catalog_does(restart, monkeypatch):
    monkeypatch.setattr(scanner, "_MOST_SINGLE_RULES", 1000)
    texts = [planted.text for planted in SECRETS.values()]
    data = "\n".join([*texts, SECRETS["aws-key-id"].text, SECRETS["aws-secret"].text]).encode()
    in_stages = set(scanner.scan(data))
    assert scanner._WHOLE not in scanner._scanners
    scanner._scanners[scanner._SIEVE] = scanner._scanner(scanner._WHOLE)
    assert in_stages == set(scanner.scan(data))
    assert len(in_stages) > 15


def test_warming_up_loads_the_sieve_alone(restart):
    warm_up()
    for thread in threading.enumerate():
        if thread.name == "ssg-scanner":
            thread.join()
    assert list(scanner._scanners) == [scanner._SIEVE]


def test_a_damaged_catalog_is_made_again(own_cache):
    catalog = max(own_cache.glob("catalog-*"))
    sound = catalog.read_bytes()
    catalog.write_bytes(sound[:1000])
    assert set(scanner.scan(TOKEN)) == FOUND
    assert catalog.read_bytes() == sound


def test_a_cache_that_cannot_be_written_loses_no_detection(own_cache):
    catalog = max(own_cache.glob("catalog-*"))
    catalog.unlink()
    catalog.mkdir()
    assert set(scanner.scan(TOKEN)) == FOUND


def test_a_scanner_that_finds_nothing_is_an_error(restart, monkeypatch):
    monkeypatch.setattr(kingfisher_sdk.Scanner, "scan", lambda self, data: [])
    with pytest.raises(SourceError, match="does not find a known key"):
        list(scanner.scan(b"any text"))


def test_rules_that_stop_working_on_their_own_lose_no_detection(own_cache, monkeypatch):
    for catalog in own_cache.glob("catalog-*"):
        catalog.unlink()
    detail = kingfisher_sdk.Rules.detail
    monkeypatch.setattr(kingfisher_sdk.Rules, "detail", lambda *args: detail(*args) | {"min_entropy": 99.0})
    assert set(scanner.scan(TOKEN)) == FOUND
    assert not list(own_cache.glob("catalog-*"))


def test_the_rules_that_we_replace_exist_and_none_can_validate_a_key(restart):
    catalog = scanner._load_catalog(cache_folder("rules"))
    assert set(scanner._REPLACED) <= set(catalog)
    assert not any(b'"validation":' in rules or b'"revocation":' in rules for rules in catalog.values())


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, ssg.redact; print({'kingfisher_sdk', 'PIL', 'ssg.redact.search'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
