import pytest

from ssg.check import RULES, check, check_html
from tests.check.pages import CSP, PAGE, adding, changed, made_up_token, write_site

SECOND_READ = (
    '<div class="read-file" data-tool="Read" data-status="error"><b class="read-path">b.py</b><pre>Gone</pre></div>'
)
FIRST_READ = (
    '<div class="read-file" data-tool="Read" data-status="completed"><b class="read-path">a.py</b><pre>one</pre></div>'
)
THOUGHT = '<div class="thinking"><p class="thinking-text">Hm</p></div>'
CALL = '<div class="tool-calls-disclosure tool" data-tool="Bash" data-status="completed">Ran</div>'
BASH = 'class="tool" data-tool="Bash" data-status="error"'
MARK = '<i role="img" aria-label="Failed to read one or more files"></i>'
GROUP = 'class="read-group" data-status="error"'


def turn(body, attributes=""):
    header = '<header class="turn-header"><h2>Agent</h2><a class="permalink" href="#a2">#</a></header>'
    return f'<article class="turn turn-agent" id="a2" data-status="completed" {attributes}>{header}{body}</article>'


def container(body, label="1 step"):
    summary = f'<summary>Reasoning <span class="reasoning-status">{label}</span></summary>'
    return f'<details class="reasoning">{summary}<div class="reasoning-body">{body}</div></details>'


def group(label, status, *reads, mark=""):
    files = "".join(
        f'<div class="read-file" data-tool="Read" data-status="{state}">'
        f'<b class="read-path" {"" if path else "data-unknown"}>{path or "file"}</b></div>'
        for path, state in reads
    )
    summary = f'<summary><span class="read-label">{label}</span>{mark}</summary>'
    fold = f'<details class="tool-calls-disclosure read-group" data-status="{status}">{summary}{files}</details>'
    return adding(turn(container(fold)))


A, B = ("a.py", "completed"), ("b.py", "completed")


def in_outcome(html):
    return changed("</h1>", f'</h1><div class="outcome" data-summary="">{html}</div>')


FAULTS = {
    "page": [
        changed('<main class="transcript"', '<main class="chat"'),
        changed(' data-layout="answers"', ""),
        changed("<h1>Retries</h1>", ""),
        changed("<h1>Retries</h1>", "<h2>Retries</h2>"),
        changed("</main>", "</main><main></main>"),
    ],
    "depth": [adding("<div>" * 600)],
    "turn": [
        changed('"turn turn-user"', '"turn"'),
        changed('"turn turn-user"', '"turn-user"'),
        changed(' id="u1"', "", 'href="#u1"', 'href="#"'),
        changed('class="prompt"', ""),
    ],
    "turn-heading": [
        changed("<h2>You</h2>", "<b>You</b>"),
        changed("<h2>You</h2>", "<h2> </h2>"),
        changed("<h3>Subagent</h3>", ""),
        changed('href="#u1"', 'href="#a1"'),
    ],
    "container": [
        changed("<!--last-->", container(THOUGHT)),
        changed("<!--first-->", '<p class="answer">Early</p>'),
        changed("<!--inside-->", '<p class="answer">Hidden</p>'),
        changed("<!--last-->", '<p class="narration">Loose</p>'),
        changed("<!--last-->", THOUGHT),
        changed('"answers"', '"timeline"'),
        adding(turn(THOUGHT)),
        adding(turn(container("<p>Nothing</p>", "0 steps"))),
        adding(turn(container(THOUGHT), 'data-order="unknown"')),
        adding(turn(container(THOUGHT).replace("reasoning-body", "body"))),
        adding('<p class="answer">On the rail</p>'),
    ],
    "step-count": [
        changed("3 steps", "4 steps"),
        changed("1 step", "1 steps"),
        changed("3 steps", "Thinking…"),
        changed("<!--inside-->", THOUGHT),
    ],
    "runs": [
        adding(turn(container(THOUGHT + THOUGHT, "2 steps"))),
        adding(turn(container(CALL + CALL, "2 steps"))),
        adding(turn(container(CALL.replace("Ran", THOUGHT), "2 steps"))),
    ],
    "call": [
        changed(' data-tool="Task"', ""),
        changed("<p>Because.</p>", '<p data-tool="Bash" data-status="completed">Because.</p>'),
        changed("<!--inside-->", CALL.replace("tool-calls-disclosure ", "")),
        changed("<!--inside-->", FIRST_READ),
    ],
    "status": [
        adding('<b class="verdict" data-verdict="maybe">Maybe</b>'),
        in_outcome('<b class="test-run" data-status="running"><a href="#a1">pytest</a></b>'),
        in_outcome('<b class="commit" data-status="claimed"><a href="#a1">Fix</a></b>'),
        changed('id="a1" data-status="completed"', 'id="a1"'),
        changed('id="a1" data-status="completed"', 'id="a1" data-status="declined"'),
        changed('id="u1"', 'id="u1" data-status="queued"'),
        changed('"Task" data-status="completed"', '"Task" data-status="done"'),
        changed(GROUP, 'class="read-group"'),
    ],
    "failure-count": [
        changed('<span class="failures">2 failed</span>', ""),
        changed('<span class="failures">2 failed', '<span class="failures">3 failed'),
        changed('<b class="failures">2 failed', '<b class="failures">1 failed'),
        changed('<i class="failures">1 failed</i>', ""),
        changed(BASH, BASH.replace("error", "declined")),
        changed("Delegated", 'Delegated <b class="failures">1 failed</b>'),
    ],
    "read-group": [
        changed(FIRST_READ, ""),
        changed("<pre>one</pre>", "<details><summary>More</summary><pre>one</pre></details>"),
        changed('<b class="read-path">a.py</b>', ""),
    ],
    "read-count": [
        changed(">Read 2 files<", ">Read 3 files<"),
        changed(">Read 2 files<", ">Opened 2 files<"),
        changed(">b.py<", ">a.py<"),
        group("Read 3 files", "completed", A, B, A),
        group("Read a.py (3 parts)", "completed", A, A),
        group("Read b.py (2 parts)", "completed", A, A),
        group("Read file (2 parts)", "completed", ("", "completed"), ("", "completed")),
    ],
    "read-status": [
        changed(GROUP, GROUP.replace("error", "completed")),
        changed(MARK, ""),
        group("Read 2 files", "completed", A, B, mark=MARK),
        group("Read 2 files", "running", A, ("b.py", "running")),
        group("Reading 2 files…", "completed", A, B),
        group("Read 2 files", "declined", ("a.py", "declined"), ("b.py", "interrupted")),
    ],
    "cut": [
        adding('<p class="cut" data-what="call">Cut</p>'),
        adding('<p class="cut" id="c" data-what="call"></p>'),
        adding(turn('<div class="cut" id="c" data-what="passage">Cut <div class="answer">Still here</div></div>')),
    ],
    "note": [
        adding('<div class="note" data-at="nowhere">Mine</div>'),
        changed("<p>Because.</p>", '<p>Because.</p><div class="note" data-at="a1">Mine</div>'),
    ],
    "outcome": [
        adding('<div class="outcome" data-summary="1 commit">Here</div>'),
        adding('<b class="commit" data-status="made"><a href="#a1">Fix</a></b>'),
        in_outcome('<b class="commit" data-status="made">Fix</b>'),
        in_outcome('<b class="pull-request" data-status="opened"><a href="https://example.org/1#top">#1</a></b>'),
        in_outcome('<b class="net-diff" data-path="a.py">a.py</b>'),
    ],
    "change": [
        adding('<p class="explained" data-lines="3" data-total="2">More than all</p>'),
        adding('<div class="change-file" data-path="a.py"><p class="why"><a href="#u1">No call</a></p></div>'),
    ],
    "overview": [
        adding('<p class="caution" data-kind="sudo"><a href="#a1">sudo ls</a></p>'),
        changed("</h1>", '</h1><p class="caution" data-kind="sudo">sudo ls</p>'),
        changed("</h1>", '</h1><ol class="overview" data-prompts="2"><li><a href="#a1">A</a></li><li>B</li></ol>'),
    ],
    "fold-summary": [
        adding("<details><p>Body</p></details>"),
        adding("<details><summary> <svg></svg></summary><p>Body</p></details>"),
        adding("<details><p>Body</p><summary>Late</summary></details>"),
    ],
    "fold-body": [
        adding("<details><summary>More</summary></details>"),
        adding("<details><summary>More</summary><div> <!-- nothing --> </div></details>"),
    ],
    "fold-open": [
        changed('<details class="thinking">', '<details class="thinking" open>'),
        changed('<details class="thinking">', '<details class="thinking" OPEN>', '"answers"', '"answers" data-live'),
    ],
    "unique-id": [adding('<p id="u1">Again</p>')],
    "link": [
        adding('<a href="gone.html">x</a>'),
        adding('<a href="INDEX.html">x</a>'),
        adding('<a href="/index.html">x</a>'),
        adding('<a href="../site/index.html">x</a>'),
        adding('<a href="assets/">x</a>'),
        adding('<a href="a%00b">x</a>'),
    ],
    "anchor": [adding('<a href="#gone">x</a>'), changed("index.html#list", "index.html#gone")],
    "asset": [
        changed("assets/site.css", "assets/gone.css"),
        changed("assets/site.css", "/assets/site.css"),
        adding('<img src="gone.png" alt="">'),
        adding('<img srcset="data:image/png;base64,AA 1x, gone.png 2x" alt="">'),
    ],
    "script": [
        adding("<script>go()</script>"),
        adding('<svg><SCRIPT type="module">go()</SCRIPT></svg>'),
        adding('<iframe srcdoc="x"></iframe>'),
    ],
    "event-handler": [adding('<p OnClick="go()">x</p>'), adding('<span class="k" onclick="go()">x</span>')],
    "javascript-link": [
        adding('<a href="javascript:go()">x</a>'),
        adding('<a href=" Java&#9;Script&colon;go()">x</a>'),
        adding('<a href="javascript:go()" href="#u1">x</a>'),
        adding('<a href="data:text/html,x">x</a>'),
        adding('<form action="vbscript:go"></form>'),
    ],
    "outside-request": [
        adding('<img src="https://example.com/a.png" alt="">'),
        adding('<img src="//example.com/a.png" alt="">'),
        adding('<img src="\\\\example.com\\a.png" alt="">'),
        adding('<img srcset="data:,a 1x,https://example.com/a.png 2x" alt="">'),
        adding('<link rel="preconnect" href="https://example.com">'),
        adding('<link rel="alternate stylesheet" href="https://example.com/a.css">'),
        adding('<a href="#u1" ping="https://example.com">x</a>'),
        adding('<meta http-equiv="Refresh" content="0; URL=\'https://example.com\'">'),
        adding('<svg><use href="https://example.com/a.svg#b"/></svg>'),
        adding('<p style="background: url(https://example.com/a.png)">x</p>'),
        adding('<style>@import "https://example.com/a.css";</style>'),
        changed("<title>", '<base href="https://example.com/"><title>'),
    ],
    "csp": [
        changed(CSP, ""),
        changed(CSP, "", "<!--rail-->", CSP),
        changed("default-src 'none'; ", ""),
        changed("default-src 'none'", "default-src 'self'"),
        changed("img-src data:", "script-src 'unsafe-inline'"),
        changed("img-src data:", "img-src https:"),
        changed("img-src data:", "img-src *; img-src data:"),
    ],
    "secret": [
        adding(f"<p>{made_up_token()}</p>"),
        adding(f"<pre><b>{made_up_token()[:9]}</b><span class='s'>{made_up_token()[9:]}</span></pre>"),
        adding(f"<p>word</p><p>{made_up_token()}</p>word"),
        adding(f'<p title="{made_up_token()}">x</p>'),
        adding(f"<!-- {made_up_token()} -->"),
        adding('<a href="mailto:dev%40corp-mail.net">x</a>'),
    ],
}

SOUND = [
    changed("<p>Because.</p>", '<p class="note cut verdict">A theme’s own classes.</p>'),
    adding(turn(container(f'{THOUGHT}<p class="cut" id="c" data-what="call">Cut</p>{THOUGHT}', "2 steps"))),
    PAGE,
    PAGE.replace("\n", "\r\n"),
    "\ufeff" + PAGE,
    PAGE.encode("utf-16"),
    PAGE.replace("</p><p>", "<p>"),
    adding(turn(THOUGHT + CALL + '<p class="answer">Done</p>', 'data-order="unknown"')),
    adding(turn(container(CALL, "Calling Bash…"), "data-live")),
    adding(turn(container(CALL + '<a class="answer-link" href="#a2">Answer</a>' + CALL, "2 steps"))),
    adding('<div class="notice" data-kind="question" data-tool="Ask" data-status="completed">Which?</div>'),
    group("Read 2 files", "completed", A, B, A),
    group("Read a.py (2 parts)", "completed", ("src/a.py", "completed"), ("src/a.py", "completed")),
    group("Read 2 files", "completed", ("", "completed"), ("", "completed")),
    group("Reading a.py (2 parts)…", "running", A, ("a.py", "running")),
    adding('<details><summary>Image</summary><img src="data:image/png;base64,AA" alt=""></details>'),
    adding('<a href="https://example.com/">a</a> <a href="mailto:user@example.com">b</a> <a href="">c</a>'),
    adding(
        '<a href="./">a</a> <a href="#top">b</a> <a href="#u1:~:text=Why">c</a> <a href="index.html?q=1#list">d</a>'
    ),
    adding('<a name="é" href="#%C3%A9">a</a> <q cite="https://example.com/">b</q> <svg fill="url(#paint)"></svg>'),
    adding('<link rel="canonical" href="https://example.com/a"><meta property="og:url" content="https://example.com">'),
    adding('<script type="application/ld+json">{}</script>'),
    adding("<pre>&lt;script&gt; onclick=go() url(https://example.com/a.png)</pre><![odd]>"),
    adding("<dl><dt>password:</dt><dd>[redacted:password]</dd></dl>"),
]


def cases(table):
    return [pytest.param(rule, html, id=f"{rule}-{n}") for rule, pages in table.items() for n, html in enumerate(pages)]


def test_every_rule_has_a_page_that_breaks_it():
    assert list(FAULTS) == list(RULES)


@pytest.mark.parametrize(("rule", "html"), cases(FAULTS))
def test_a_page_with_one_fault_breaks_just_that_rule(tmp_path, rule, html):
    site = write_site(tmp_path / "site", html)
    assert {finding.rule for finding in check(site).findings} == {rule}
    assert check(site, skip=[rule]).ok


@pytest.mark.parametrize("html", SOUND, ids=range(len(SOUND)))
def test_a_sound_page_passes(tmp_path, html):
    assert check(write_site(tmp_path, html)).findings == ()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>Why?</p>", "<script></script>"),
        ("<p>Then fix</p>", made_up_token()),
        ("<pre>Gone</pre>", f'<pre title="{made_up_token()}">Gone</pre>'),
        ("<p>Because.</p>", '<a href="#gone">x</a>'),
    ],
)
def test_a_finding_gives_the_line_of_the_fault(old, new):
    html = changed(old, "\n\n" + new).replace("<h1>", '<span class="k">a\nb</span><!--\n--><h1>')
    (finding,) = check_html(html)
    assert finding.line == html[: html.index(new)].count("\n") + 1


def test_a_finding_says_what_was_expected_and_found():
    (finding,) = check_html(changed("3 steps", "4 steps"))
    assert str(finding) == "page:16: step-count: expected '3 steps', found '4 steps'"


def test_a_finding_never_holds_the_secret():
    (finding,) = check_html(adding(made_up_token()))
    assert made_up_token()[4:12] not in str(finding)


def test_a_timeline_has_steps_but_no_container_or_narration():
    head = PAGE[: PAGE.index("<article")].replace('"answers"', '"timeline"')
    assert check_html(head + turn(THOUGHT + '<p class="answer">So</p>' + CALL)) == []
    assert [finding.rule for finding in check_html(head + turn('<p class="narration">So</p>'))] == ["container"]


def test_only_a_live_part_of_the_gallery_may_have_open_folds():
    gallery = changed(
        *('<main class="transcript"', '<main class="gallery"><section class="transcript"'),
        *('<details class="thinking">', '<details class="thinking" open>'),
    )
    assert [finding.rule for finding in check_html(gallery)] == ["fold-open"]
    assert check_html(gallery.replace('"answers"', '"answers" data-live')) == []


def test_skipping_a_rule_lets_the_policy_allow_what_it_forbade():
    scripted = changed("img-src data:", "script-src 'self'", "<!--rail-->", "<script></script>")
    assert check_html(scripted, skip=["script"]) == []
    fonts = changed("img-src data:", "font-src https://example.com")
    assert check_html(fonts, skip=["outside-request"]) == []
    assert [finding.rule for finding in check_html(fonts, skip=["script"])] == ["csp"]


def test_nesting_within_the_limit_is_sound():
    assert check_html(changed("<p>Because.</p>", "<div>" * 500 + "Because." + "</div>" * 500)) == []


def test_one_attribute_is_not_the_label_of_the_next():
    one, other = "q7Wz2LmR9xT4" + "vB8nK3pY6cJ1", "Hs5Nd0aGu8Ke" + "2wZf7rXb4MtC"
    html = f'<main>\n<p title="password"><p id="{one}">\n<p title="API_KEY={other}"></main>'
    assert [finding.line for finding in check_html(html) if finding.rule == "secret"] == [3]
