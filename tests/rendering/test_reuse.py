from ssg.group.view import Narration
from ssg.rendering.reuse import Reuse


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
