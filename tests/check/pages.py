"""A page written out by hand that keeps every rule, so that a test can break one at a time."""

CSP = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; img-src data:">"""

PAGE = f"""<!doctype html>
<html lang="en"><head>
{CSP}
<title>Retries</title>
<link rel="stylesheet" href="assets/site.css">
</head><body>
<main class="transcript" data-layout="answers">
<header class="transcript-header"><h1>Retries</h1><a href="index.html#list">All</a></header>
<article class="turn turn-user" id="u1">
<header class="turn-header"><h2>You</h2><a class="permalink" href="#u1">#</a></header>
<div class="prompt"><p>Why?</p></div>
</article>
<article class="turn turn-agent" id="a1" data-status="completed">
<header class="turn-header"><h2>Agent</h2><time>12:00</time><a class="permalink" href="#a1">#</a></header>
<!--first-->
<details class="reasoning">
<summary class="reasoning-summary">Reasoning <span class="reasoning-status">3 steps</span>
<span class="reasoning-digest">4 s <span class="failures">2 failed</span></span></summary>
<div class="reasoning-body">
<details class="thinking"><summary>Thought <span class="thinking-preview">Look first</span></summary>
<div class="thinking-text"><p>Look first</p><p>Then fix</p></div></details>
<details class="tool-calls-disclosure">
<summary><span class="run-label">Read 2 files, ran 1</span> <b class="failures">2 failed</b></summary>
<div>
<details class="read-group" data-status="error">
<summary><span class="read-label">Read 2 files</span> <i class="failures">1 failed</i>
<i role="img" aria-label="Failed to read one or more files"></i></summary>
<div class="read-file" data-tool="Read" data-status="completed"><b class="read-path">a.py</b><pre>one</pre></div>
<div class="read-file" data-tool="Read" data-status="error"><b class="read-path">b.py</b><pre>Gone</pre></div>
</details>
<div class="tool" data-tool="Bash" data-status="error"><p class="summary">Ran <b class="tool-target">make</b></p></div>
</div></details>
<div class="narration"><p>Now ask for help:</p></div>
<details class="tool-calls-disclosure tool" data-tool="Task" data-status="completed">
<summary>Delegated <span class="tool-target">Find the cap</span></summary>
<div class="subagent">
<article class="turn turn-agent" id="s1" data-status="completed">
<header class="turn-header"><h3>Subagent</h3><a class="permalink" href="#s1">#</a></header>
<details class="reasoning">
<summary><span class="reasoning-status">1 step</span> <u class="failures">1 failed</u></summary>
<div class="reasoning-body">
<div class="tool-calls-disclosure tool" data-tool="Grep" data-status="error"><p class="summary">Searched</p></div>
</div></details>
<div class="answer"><p>Line 4.</p></div>
</article>
</div></details>
<!--inside-->
</div></details>
<div class="answer"><p>Because.</p></div>
<!--last-->
</article>
<div class="notice" data-kind="compaction">Compacted</div>
<!--rail-->
</main>
</body></html>
"""


def other_page(kind, body="", head=""):
    return f'<!doctype html><html><head>{CSP}{head}</head><body>\n<main class="{kind}">{body}</main></body></html>'


def changed(*pairs):
    """The page with each old text, which it must hold exactly once, replaced by the new text after it."""
    html = PAGE
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert html.count(old) == 1, old
        html = html.replace(old, new)
    return html


def adding(html):
    return changed("<!--rail-->", html)


def write_site(folder, page=PAGE, files=None):
    index = other_page("index", '<ul id="list"><li><a href="retries.html#a1">Retries</a></li></ul>')
    for name, content in ({"retries.html": page, "index.html": index, "assets/site.css": ""} | (files or {})).items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def made_up_token():
    return "gh" + "p_" + "Zk3vQ9xLm2Tb7RwYc5Hn" + "8JdP4sAe6UgF1oXi"
