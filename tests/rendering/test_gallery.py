import shutil

from ssg.rendering import Renderer, load_theme
from ssg.rendering.theme import SHIPPED
from ssg.settings import Settings
from tests.rendering.helpers import soup

NOT_IN_A_SECTION = {
    "base.html",  # These are the gallery's own frame.
    "gallery.html",
    "change.html",
    "colour-switch.html",
    "expand-switch.html",
    "transcript.html",  # gallery-section.html stands for it.
}


def test_every_template_appears_in_a_section(tmp_path):
    theme = shutil.copytree(SHIPPED / "default", tmp_path / "marked")
    files = {file.relative_to(theme / "templates").as_posix(): file for file in theme.rglob("*.html")}
    for name, file in files.items():
        text, mark = file.read_text(encoding="utf-8"), f'<i data-from="{name}"></i>'
        if "{% endmacro" in text.replace("{%-", "{%"):
            text = text.replace("{%- endmacro", mark + "{%- endmacro").replace("{% endmacro", mark + "{% endmacro")
        file.write_text(text.replace("</main>", mark + "</main>") if "</main>" in text else text + mark, "utf-8")
    gallery = soup(Renderer(load_theme(str(theme)), Settings()).gallery())
    shown = {mark["data-from"] for mark in gallery.select("main > section [data-from]")}
    assert files.keys() - shown == NOT_IN_A_SECTION


def test_the_site_s_own_pages_show_their_parts():
    gallery = soup(Renderer(load_theme(), Settings()).gallery())
    parts = (".entry .verdict", ".came-of", ".pager", ".crumbs", ".shelves", ".entries-table", ".mark", ".hit mark")
    assert [part for part in (*parts, ".not-found") if not gallery.select(f".site-page {part}")] == []
    assert not gallery.select("script, [autofocus], .site-page :is(main, h1:not([aria-level]))")
