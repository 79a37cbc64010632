from ssg.rendering import Renderer
from tests.site.helpers import chat, tree, write


def test_lists_follow_the_runs_as_a_clean_build_would(site):
    steps = [
        {"x/a.json": chat("A", task="1", trial="0", verdict="passed")},
        {"x/b.json": chat("B", task="1", trial="1", verdict="failed"), "c.json": chat("C", task="2", cost=1)},
        {"x/b.json": chat("B", task="2", trial="1", verdict="passed", cost=2)},
        {"c.toml": "unlisted = true"},
        {"x/a.toml": "draft = true"},
    ]
    for number, files in enumerate(steps):
        site.write(files).build()
        site.build(output=site.root / f"clean{number}")
        assert tree(site.output) == tree(site.root / f"clean{number}")


def test_only_the_lists_that_changed_or_were_lost_are_made_again(site, monkeypatch):
    site.write({f"{folder}/a.json": chat() for folder in "xyz"}).build()
    (site.output / "z/index.html").unlink()
    made, whole = [], Renderer.site

    def watched(*args):
        for url, data in whole(*args):
            made.append(url)
            yield url, data

    monkeypatch.setattr(Renderer, "site", watched)
    site.write({"x/a.json": chat("Changed")}).build()
    assert [url for url in made if url.endswith("index.html")] == ["index.html", "x/index.html", "z/index.html"]


def test_an_index_json_of_the_user_s_own_stays_and_fails_no_build(site):
    write(site.output, {"index.json": "mine"})
    result = site.write({"a.json": chat()}).build()
    assert (result.ok, len(result.problems), site.text("index.json")) == (True, 1, "mine")
