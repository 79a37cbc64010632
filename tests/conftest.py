import os
import shutil
from pathlib import Path
from uuid import uuid4

import hypothesis
import pytest
from click.testing import CliRunner

from ssg.cli import main

ROOT = Path(__file__).parent.parent
MARKED_FIXTURES = {"chromium": "browser", "serve": "server", "github": "server", "origin": "server", "corpus": "corpus"}

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--rewrite-golden", action="store_true", help="write the files in tests/golden/pages afresh")


def pytest_collection_modifyitems(items):
    """Mark each test by the fixtures that it uses, so that the quick loop can pass over it."""
    for item in items:
        for fixture, marker in MARKED_FIXTURES.items():
            if fixture in item.fixturenames:
                item.add_marker(marker)


@pytest.fixture(scope="session", autouse=True)
def private_home(request, tmp_path_factory):
    """Keep every test away from the real home folder. The cache outlives the run, as it is slow to fill."""
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        patch.setenv("SSG_DATA_DIR", str(home / "data"))
        patch.setenv("SSG_CACHE_DIR", str(ROOT / ".pytest_cache" / "ssg"))
        elsewhere = ("CLAUDE_", "CODEX_", "GEMINI_", "PI_", "CURSOR_", "COPILOT_", "CLINE_", "KIMI_", "GOOSE_", "XDG_")
        for name in [name for name in os.environ if name.startswith((*elsewhere, "APPDATA", "OPENCODE_", "KILO_"))]:
            patch.delenv(name)
        yield home


@pytest.fixture(autouse=True)
def empty_memory(private_home, tmp_path_factory, monkeypatch):
    """No test meets what another one withheld."""
    monkeypatch.setenv("SSG_DATA_DIR", str(tmp_path_factory.getbasetemp() / "data" / uuid4().hex))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run `ssg` with arguments in an empty folder. An exception that would be a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*args, input=None):
        return CliRunner().invoke(main, [str(arg) for arg in args], input=input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def corpus():
    folder = ROOT.parent / "shared" / "corpus"
    if not folder.is_dir():
        pytest.skip("needs the corpus of real logs in ../shared/corpus")
    return folder


@pytest.fixture(scope="session")
def chromium():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
