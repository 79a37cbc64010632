import subprocess
import sys

import pytest

from ssg.check import check
from ssg.check.references import in_css
from ssg.errors import SourceError
from ssg.settings import RedactSettings
from ssg.system import pool
from tests.check.pages import PAGE, adding, changed, made_up_token, other_page, write_site

BASE = "https://example.org/chats/"


def broken(path, **options):
    return [(finding.file.rpartition("/")[2], finding.rule) for finding in check(path, **options).findings]


def not_found(base, stylesheet="assets/site.css"):
    head = f'<link rel="stylesheet" href="{base}{stylesheet}">'
    return other_page("not-found", f'<a href="{base}index.html#list">Home</a>', head)


@pytest.mark.parametrize("base", [BASE, "/chats/", "/", ""])
@pytest.mark.parametrize("told", [True, False])
def test_the_404_page_may_link_from_the_top_of_the_site(tmp_path, base, told):
    base_url = BASE if told and "chats" in base else ""
    page = not_found(base).replace("#list", "")
    assert broken(write_site(tmp_path, files={"404.html": page}), base_url=base_url) == []
    page = page.replace("site.css", "gone.css")
    assert broken(write_site(tmp_path, files={"404.html": page}), base_url=base_url) == [("404.html", "asset")]


def test_the_404_page_may_use_a_base_element(tmp_path):
    page = not_found("").replace("<link", f'<base href="{BASE}"><link')
    assert broken(write_site(tmp_path, files={"404.html": page})) == []


def test_the_index_tells_the_address_and_the_404_page_may_not_leave_it(tmp_path):
    index = other_page("index", '<p id="list">', f'<link rel="canonical" href="{BASE}index.html">')
    assert broken(write_site(tmp_path, files={"index.html": index, "404.html": not_found(BASE)})) == []
    elsewhere = {"index.html": index, "404.html": not_found("https://example.com/")}
    assert broken(write_site(tmp_path, files=elsewhere)) == [("404.html", "outside-request")]


def test_other_pages_may_not_load_from_the_sites_address(tmp_path):
    write_site(tmp_path, changed("assets/site.css", BASE + "assets/site.css"))
    assert broken(tmp_path, base_url=BASE) == [("retries.html", "outside-request")]


def test_links_resolve_from_a_folder_and_with_escapes(tmp_path):
    page = other_page(
        "index", '<a href="../retries.html#u1">a</a> <a href="caf%C3%A9%20x.html">b</a> <a href="..">c</a>'
    )
    assert broken(write_site(tmp_path, files={"a/index.html": page, "a/café x.html": other_page("index")})) == []


def test_the_search_page_may_run_its_own_scripts_and_pagefind_is_passed_over(tmp_path):
    search = other_page("search", '<script src="pagefind/pagefind.js"></script>').replace(
        "img-src", "script-src 'self'"
    )
    files = {
        "search.html": search,
        "pagefind/pagefind-entry.json": "{}",
        "pagefind/pagefind.js": "// by dev@corp-mail.net",
        "pagefind/ui.css": "a { background: url(gone.svg) }",
        ".git/config": "dev@corp-mail.net",
    }
    assert broken(write_site(tmp_path, files=files)) == []
    files["search.html"] = search.replace('"pagefind/', '"https://example.com/')
    assert broken(write_site(tmp_path, files=files)) == [("search.html", "outside-request")]


@pytest.mark.parametrize(
    ("css", "urls"),
    [
        ("a { b: url(x.png) }", ["x.png"]),
        ("a { b: URL( 'x y.png' ), url(\"z\") }", ["x y.png", "z"]),
        ("@import 'a.css'; @IMPORT url(//b/c.css) screen; a { content: 'd' }", ["a.css", "//b/c.css"]),
        ('a { b: image-set("x.png" 1x, "y.png" type("image/png")) }', ["x.png", "y.png"]),
        ("@font-face { src: url(f.woff2) format('woff2') }", ["f.woff2"]),
        (r"a { b: \75rl(\68ttps://x/*y) }", ["https://x/*y"]),
        ("/* url(a) */ a { content: 'url(b)'; fill: url(#c) } @namespace url(http://d);", []),
        ("""a { b: url("data:image/svg+xml,<g fill='url(c)'/>") }""", ["data:image/svg+xml,<g fill='url(c)'/>"]),
        ("a { b: url(", []),
    ],
)
def test_what_css_loads_is_found(css, urls):
    assert [reference.url for reference in in_css(css)] == urls


def test_stylesheets_are_checked_with_their_lines(tmp_path):
    css = "a { b: url(font.woff2) }\n@import 'https://example.com/a.css';\n\na { b: url(gone.png) }"
    findings = check(write_site(tmp_path, files={"assets/site.css": css, "assets/font.woff2": b"\0"})).findings
    assert [(finding.line, finding.rule) for finding in findings] == [(2, "outside-request"), (4, "asset")]


def test_one_page_is_checked_with_its_stylesheets_but_not_its_neighbours(tmp_path):
    files = {
        "assets/site.css": "@import 'more.css';",
        "assets/more.css": "@import 'site.css'; @import '//example.com/a.css';",
        "other.html": "<script></script>",
        "a/deep.html": other_page("index", '<a href="../other.html">a</a> <a href="../retries.html#gone">b</a>'),
    }
    write_site(tmp_path, files=files)
    assert broken(tmp_path / "retries.html") == [("more.css", "outside-request")]
    assert broken(tmp_path / "a" / "deep.html") == [("deep.html", "anchor")]


def test_text_files_are_scanned_for_secrets_and_binary_files_are_not(tmp_path):
    token = made_up_token()
    write_site(tmp_path, files={"sitemap.xml": f"\n<loc>{token}</loc>", ".notes": token, "a.bin": "\0 " + token})
    assert broken(tmp_path) == [(".notes", "secret"), ("sitemap.xml", "secret")]


def test_the_redact_settings_hold_for_the_secret_rule(tmp_path):
    write_site(tmp_path, adding("<p>dev@corp-mail.net</p>"))
    assert not check(tmp_path).ok
    assert check(tmp_path, redact=RedactSettings(allow=("dev@corp-mail.net",))).ok
    assert check(tmp_path, redact=RedactSettings(off=("email",))).ok
    assert not check(tmp_path, redact=RedactSettings(off=("email",), strings=("Because",))).ok


def test_workers_find_what_one_process_finds(tmp_path, monkeypatch):
    write_site(tmp_path, files={f"{n}.html": PAGE.replace("3 steps", f"{n} steps") for n in range(6)})
    monkeypatch.setattr(pool, "BYTES_PER_PROCESS", 1)
    report = check(tmp_path, skip=["secret"], jobs=2)
    assert (report.pages, len(report.findings)) == (8, 5)
    assert report == check(tmp_path, skip=["secret"])


def test_a_file_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    def refuse(_file):
        raise PermissionError(13, "Permission denied")

    write_site(tmp_path)
    monkeypatch.setattr(type(tmp_path), "read_bytes", refuse)
    with pytest.raises(SourceError, match=r"(site\.css|\w+\.html): cannot be read: Permission denied"):
        check(tmp_path)


def test_the_checker_shares_no_code_with_what_it_checks():
    code = "import sys, ssg.check; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    stages = ("ssg.group", "ssg.rendering", "ssg.readers", "ssg.site")
    assert "ssg.check.structure" in modules
    assert [name for name in modules if name.startswith(stages)] == []
