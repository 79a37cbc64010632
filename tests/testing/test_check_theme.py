import pytest

from ssg.testing import check_theme
from tests.conftest import ROOT


def theme_with(folder, **files):
    for name, text in {"theme.toml": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def faults_of(theme):
    with pytest.raises(AssertionError) as failure:
        check_theme(theme)
    return str(failure.value).splitlines()[1:]


@pytest.mark.parametrize("theme", sorted(file.parent.name for file in (ROOT / "themes").glob("*/theme.toml")))
def test_each_shipped_theme_passes(theme):
    check_theme(theme)


def test_text_that_a_theme_fails_to_escape_or_escapes_twice_is_named(tmp_path):
    templates = {
        "templates/answer.html": '<div class="answer" id="{{ node.id }}">{{ node.text|safe }}</div>',
        "templates/narration.html": '<div class="narration">{{ node.text|markdown|forceescape }}</div>',
        "templates/entry.html": "<li title={{ entry.title }}></li>",
    }
    faults = faults_of(theme_with(tmp_path, **templates))
    assert {"unescaped: an answer", "unescaped: the title", "escaped twice: narration"} <= set(faults)
    assert "unescaped: a thought" not in faults


def test_content_that_a_theme_drops_is_named(tmp_path):
    thought = '<div class="thinking" id="{{ node.id }}" title="{{ node.texts }}">{{ node.preview }}</div>'
    templates = {"templates/thought.html": thought, "templates/file.html": "<p>{{ file.name }} {{ file.text }}</p>"}
    faults = faults_of(theme_with(tmp_path, **templates))
    assert [fault for fault in faults if fault.startswith("dropped")] == [
        "dropped: a thought",
        "dropped: an unordered thought",
        "dropped: an attached image",
        "dropped: a generated image",
    ]
    assert "outline: differs from the default theme's" in faults


def test_the_rules_hold_in_both_layouts_and_can_be_skipped(tmp_path):
    script = '{% if display.layout == "timeline" %}<script></script>{% endif %}'
    theme = theme_with(tmp_path, **{"templates/expand-switch.html": script})
    assert faults_of(theme) == ["script: expected no script, found <script>"]
    check_theme(theme, skip=["script"])
