import pytest

import ssg
from ssg.rendering import load_theme
from ssg.system.cache import cache_folder
from ssg.testing import agent, check_theme, transcript, user
from tests.rendering.helpers import built, turn, write

SHIPPED = ["default", "catppuccin", "chat"]


def policy(page):
    return page.select_one("meta[http-equiv]")["content"]


@pytest.mark.parametrize("theme", SHIPPED)
def test_each_shipped_theme_keeps_the_contract(theme):
    check_theme(theme)


def test_a_child_changes_one_template_and_inherits_the_rest(tmp_path):
    answer = '<div class="framed">{% include "default/answer.html" %}</div>{{ options.mark }}{{ options.user_name }}'
    files = {"mid/theme.toml": '\ufeffextends = "chat"\r\n[options]\r\nmark = "?"', "mid/templates/answer.html": answer}
    write(tmp_path, files | {"leaf/theme.toml": 'extends = "mid"', "leaf/static/a.css": "b { order: 7 }"})
    page = turn("Hello", theme=tmp_path / "leaf", theme_options={"mark": "!"})
    assert page.select_one(".framed > .answer").text.strip() == "Hello"
    assert page.select_one(".framed").next_sibling.strip() == "!User"
    css = page.style.text
    assert css.index("--font-code") < css.index("--wallpaper") < css.index("order: 7")


def test_fonts_and_images_are_copied_to_a_site_and_inlined_in_one_file(tmp_path):
    head = '{% extends "default/base.html" %}{% block footer %}<img alt="" src="{{ asset("logo.svg") }}">{% endblock %}'
    files = {
        "theme.toml": "",
        "static/s.css": "@font-face { src: url('fonts/a.woff2?v=1') }",
        "templates/base.html": head,
    }
    theme = write(
        tmp_path / "t", files | {"static/fonts/a.woff2": b"font", "static/logo.svg": "<svg/>", "static/.s.swp": "x"}
    )
    page = turn("Hello", theme=theme)
    assert 'url("data:font/woff2;base64,Zm9udA==")' in page.style.text
    assert page.select_one("body > img")["src"].startswith("data:image/svg+xml;base64,")
    site = built(tmp_path, {"x/a.json": transcript(user("Hi"), agent("Hello"))}, theme=theme)
    assert site["x/a.html"].select_one("body > img")["src"] == "../assets/logo.svg"
    assert (tmp_path / "out" / "assets" / "fonts" / "a.woff2").read_bytes() == b"font"
    assert not (tmp_path / "out" / "assets" / ".s.swp").exists()


def test_the_policy_widens_only_as_the_theme_says(tmp_path):
    write(tmp_path, {"theme.toml": '[csp]\nfont-src = "https://fonts.example.org"'})
    usual, wide = policy(turn("Hi")), policy(turn("Hi", theme=tmp_path))
    assert usual.startswith("default-src 'none'") and "script-src" not in usual
    assert wide == usual.replace("font-src data:", "font-src data: https://fonts.example.org")


@pytest.mark.parametrize(
    ("files", "place", "cause"),
    [
        ({"a/theme.toml": 'extends = "chta"'}, "theme.toml:1: ", "no such theme. Did you mean 'chat'?"),
        ({"a/theme.toml": 'extends = "b"', "b/theme.toml": 'extends = "a"'}, "theme.toml:1: ", "a extends b extends a"),
        ({"a/theme.toml": 'extend = "chat"'}, "theme.toml:1: ", "Did you mean 'extends'?"),
        ({"a/theme.toml": "\nextends = chat"}, "theme.toml:2: ", "not valid TOML"),
        ({"a/theme.toml": "extends = 3"}, "theme.toml:1: ", "Expected `str`"),
        ({"a/theme.toml": '[csp]\nimg-src = "a; script-src *"'}, "theme.toml:2: ", "csp"),
        ({"a/theme.toml": 'extends = ""'}, "transcript.html: ", "no template 'transcript.html'"),
        ({"a/readme": ""}, "a: ", "has no theme.toml"),
        ({"a/templates/answer.html": "\n{{ nod }}"}, "answer.html:2: ", "'nod' is undefined"),
        ({"a/templates/answer.html": "{{ node.txt }}"}, "answer.html:1: ", "no field 'txt'. Did you mean 'text'?"),
        ({"a/templates/answer.html": "{{ options.foter }}"}, "answer.html:1: ", "Did you mean 'footer'?"),
        ({"a/templates/answer.html": "\n\n{% if %}"}, "answer.html:3: ", "Expected an expression"),
        ({"a/templates/answer.html": "{{ node.text|shout }}"}, "answer.html:1: ", "No filter named 'shout'"),
        ({"a/templates/answer.html": "{{ 1 / 0 }}"}, "answer.html:1: ", "ZeroDivisionError"),
        ({"a/templates/answer.html": "{{ asset('icon.png') }}"}, "answer.html:1: ", "Did you mean 'icon.svg'?"),
        ({"a/templates/answer.html": '{% include "answer.html" %}'}, "answer.html:1: ", "includes or extends itself"),
    ],
)
def test_a_fault_names_its_place_and_cause(tmp_path, files, place, cause):
    write(tmp_path, ({"a/theme.toml": ""} if "templates" in str(files) else {}) | files)
    with pytest.raises(ssg.ThemeError) as caught:
        turn("Hello", theme=tmp_path / "a")
    assert place in str(caught.value)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"username": "Me"}, "Did you mean 'user_name'"), ({"footer": 3}, "such as"), ({"omit": []}, "Move it up")],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(ssg.SettingsError, match=cause):
        turn("Hello", theme_options=options)


def test_damaged_compiled_templates_are_made_again():
    before = turn("Hello")
    files = list(cache_folder("templates").iterdir())
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:-9] + b"damaged!!")
    assert turn("Hello") == before


def test_the_theme_commands_make_list_and_show_a_theme(cli, tmp_path):
    assert cli("theme", "new", "mine", "--extends", "chat").exit_code == 0
    assert cli("theme", "new", "more", "--extends", "mine").exit_code == 0
    assert cli("theme", "new", "mine").exit_code == 2
    write(tmp_path, {"themes/bad/theme.toml": "?"})
    listed = cli("theme", "list").stdout.splitlines()
    assert [line.split()[0] for line in listed] == [*sorted(SHIPPED), "bad", "mine", "more"]
    assert "(broken)" in listed[3]
    assert cli("theme", "gallery", "--theme", "more", "-o", "shown").exit_code == 0
    html = (tmp_path / "shown" / "index.html").read_text(encoding="utf-8")
    assert html.index("--wallpaper") < html.index("This follows the parent")
    assert cli("check", "shown").exit_code == 0


@pytest.mark.parametrize(
    ("text", "name", "line"),
    [
        ('# theme = "nothing"\ntheme_options = {}\nTheme = "nothing"', "nothing", 3),
        ('theme = "chat"', "nothing", None),
        ('title = "x"\ntheme_options = { footer = "", title = "" }', "default", 2),
        ('title = "x"\r\n[theme-options]\r\n# title = 1\r\n"title" = ""', "default", 4),
    ],
)
def test_a_fault_is_placed_in_the_settings_file_unless_a_flag_made_it(tmp_path, text, name, line):
    file = tmp_path / "ssg.toml"
    file.write_bytes(text.encode())
    with pytest.raises(ssg.SsgError) as caught:
        load_theme(name, {"title": ""}, named_in=file)
    assert (caught.value.problem.file, caught.value.problem.line) == (str(file) if line else "", line)
