import pytest

import ssg
from tests.conftest import ROOT

HOST = """<!doctype html><style>
@keyframes spin { to { opacity: 0.5 } }
main, p, .answer { padding: 7px; letter-spacing: 3px }
</style><main><h1>Ours</h1><p class="hint answer">A <a href="#">link</a></p><details><summary>More</summary></details>
<pre><code>code</code></pre><table><tr><td>1</table>%s</main>"""
STYLES = """selector => [...document.querySelectorAll(selector)].map(element => {
  const style = getComputedStyle(element);
  return [...style].filter(name => !/size|height|origin/.test(name) || name == "font-size")
    .map(name => name + style.getPropertyValue(name)).join();
})"""
KEYFRAMES = "[...document.styleSheets[1].cssRules].filter(rule => rule.findRule).map(rule => rule.name)"


@pytest.mark.parametrize("theme", ["default", "chat", "catppuccin"])
def test_a_fragment_and_its_page_do_not_restyle_each_other(chromium, theme):
    fragment = ssg.render(ssg.load(ROOT / "content/nightly-export.jsonl"), format="fragment", theme=theme)
    with chromium.new_page(viewport={"width": 1700, "height": 900}) as page:
        page.set_content(HOST % fragment)
        outside = "html, body, body :not(.ssg-fragment, .ssg-fragment *)"
        before = page.evaluate(STYLES, outside)
        page.add_style_tag(content=ssg.stylesheet(theme))
        assert page.evaluate(STYLES, outside) == before
        assert page.evaluate(KEYFRAMES) == ["ssg-spin"]
        assert all("letter-spacingnormal" in style for style in page.evaluate(STYLES, ".ssg-fragment .answer"))
        assert page.evaluate("getComputedStyle(document.querySelector('ssg-main')).maxWidth") != "none"
