import pytest

from ssg.gate import clear
from ssg.group.view import Narration
from ssg.rendering import Renderer, load_theme, text
from ssg.rendering.reuse import Reuse
from ssg.rendering.theme import SHIPPED, themes_in
from ssg.settings import Settings
from ssg.testing import agent, run, transcript, user
from tests.rendering.helpers import write


def test_html_is_kept_until_the_node_or_a_variable_that_it_looked_up_changes():
    reuse, drawn = Reuse(), []

    def show(text, **scope):
        def draw():
            reuse.names.add("level")
            drawn.append(f"{text}{scope.get('level', '')}")
            return drawn[-1]

        return reuse.html(Narration(id="n", text=text), scope, draw)

    shown = [show("a", level=2), show("a", level=2, other=1), show("a", level=3), show("b", level=3), show("b")]
    assert shown == ["a2", "a2", "a3", "b3", "b"]
    assert drawn == ["a2", "a3", "b3", "b"]
    assert reuse.names == {"level"}  # A node round this one depends on it too.


@pytest.mark.parametrize("theme", themes_in(SHIPPED))
def test_kept_html_is_what_would_be_drawn(theme):
    renderer = Renderer(load_theme(theme), Settings())
    first = renderer.gallery()
    renderer.expect_repeats()
    assert [renderer.gallery(), renderer.gallery()] == [first] * 2


def test_only_the_new_turn_of_a_growing_log_is_drawn(monkeypatch):
    renderer, drawn = Renderer(load_theme(), Settings()), []
    renderer.expect_repeats()
    messages = [user("One"), agent(run("ls"), "First"), user("Two")]
    renderer.single_file(clear(transcript(*messages), Settings()))
    monkeypatch.setattr(text, "markdown", lambda source, **_: drawn.append(source))
    renderer.single_file(clear(transcript(*messages, agent(run("pwd"), "Second")), Settings()))
    assert drawn == ["Second"]


def test_a_turn_that_shows_a_total_is_drawn_again_when_that_changes(tmp_path):
    write(tmp_path, {"theme.toml": "", "templates/user-turn.html": "[of {{ totals.prompts }}]"})
    renderer = Renderer(load_theme(str(tmp_path)), Settings())
    renderer.expect_repeats()
    for count in (1, 2):
        page = renderer.single_file(clear(transcript(*[user("Go")] * count), Settings()))
        assert page.count(f"[of {count}]") == count
