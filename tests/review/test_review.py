import io
import json
import pickle
import tomllib

import msgspec
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import ssg
from ssg.gate import clear
from ssg.model import File
from ssg.model.compose import agent, read, run, subagent, transcript, user
from ssg.review import Item, as_json, as_text, home_names, merged, review
from ssg.settings import PageSettings, RedactSettings, Settings
from tests.redact.made_up import secrets
from tests.redact.scripts import case

SECRETS = secrets()
RANDOM = SECRETS["bearer"].value


def picture(colour="red"):
    Image.new("RGB", (2, 2), colour).save(stream := io.BytesIO(), "PNG")
    return File(name="shot.png", media_type="image/png", data=stream.getvalue())


def reviewed(log, own=None, **options):
    return review(clear(log, Settings(), own or PageSettings()), **options)


def found(script, kind):
    return [item.words for item in reviewed(case(script).transcript) if item.kind == kind]


def eventful():
    return transcript(
        user("Why is db1.corp slow?", picture()),
        agent(run("git log -1", "Author: Sample Writer <writer@example.org>"), run("env", "LANG=C")),
        user(f"Try {RANDOM} with {SECRETS['github'].value}"),
        agent(
            subagent("Look around", agent(read("/home/dev/notes/plan.txt", "a plan"))), read("a.txt", "line\n" * 500)
        ),
        cwd="/home/dev/shop",
    )


def test_items_come_most_serious_first_with_their_turns():
    assert [(item.kind, item.turn, item.unresolved) for item in reviewed(eventful(), stored=True)] == [
        ("key", 2, False),
        ("dump", 1, True),
        ("random", 2, True),
        ("file", 2, True),
        ("image", 1, True),
        ("host", 1, True),
        ("name", 1, True),
        ("unshown", 2, True),
        ("removed", 1, False),
        ("removed", 2, False),
    ]


def test_every_anchor_is_on_the_page():
    ids = {tag["id"] for tag in BeautifulSoup(ssg.render(eventful()), "html.parser").select("[id]")}
    anchors = {anchor for item in reviewed(eventful(), stored=True) for anchor in item.anchors}
    assert len(anchors) == 6
    assert anchors <= ids


@pytest.mark.parametrize("kind", ["dump", "random", "file", "image", "host", "name", "unshown"])
def test_an_item_goes_with_its_setting_and_with_its_allow(kind):
    (item,) = (item for item in reviewed(eventful(), stored=True) if item.kind == kind)
    removing = msgspec.convert(tomllib.loads(item.setting), PageSettings)
    allowing = PageSettings(redact=RedactSettings(allow=(item.allow,)))
    for own in (removing, allowing):
        assert kind not in {item.kind for item in reviewed(eventful(), own, stored=True)}
    assert clear(eventful(), Settings(), allowing).transcript == clear(eventful(), Settings()).transcript


def test_no_form_holds_a_secret_or_a_whole_random_string():
    log = transcript(agent(run(f"pg_dump {RANDOM}", SECRETS["github"].value), read(f"/srv/{RANDOM}/.env", "A=1")))
    items = reviewed(log)
    assert {item.kind for item in items} == {"random", "key", "dump", "file"}
    for form in (as_text(items, everything=True), as_json(items), repr(items)):
        assert RANDOM[:6] in form
        assert RANDOM[:7] not in form
        assert SECRETS["github"].value[4:10] not in form


def test_a_stored_copy_still_says_what_to_replace():
    copy = clear(eventful(), Settings()).transcript
    assert [(item.words, item.count) for item in reviewed(copy) if not item.unresolved] == [
        ("github-token", 1),
        ("email addresses", 1),
        ("user names in paths", 2),
    ]


def test_a_key_in_what_was_left_out_is_still_to_be_replaced():
    (key,) = (item for item in reviewed(eventful(), PageSettings(omit_turns="2")) if item.kind == "key")
    assert (key.words, key.anchors) == ("github-token", ())


def test_only_a_stored_copy_has_unshown_text():
    assert [item.count for item in reviewed(eventful(), stored=True) if item.kind == "unshown"] == [100 * len("line\n")]
    assert "unshown" not in {item.kind for item in reviewed(eventful())}


def test_a_user_name_is_named_only_where_it_still_stands():
    log = transcript(user("See /home/osprey/a, /home/osprey/b, /home/kestrel/c and example.com/kestrel."))
    items = reviewed(log, names=home_names(log))
    assert [(item.words, item.count) for item in items if item.kind == "name"] == [("kestrel (yours)", 1)]
    assert "osprey" not in as_json(items)


@pytest.mark.parametrize(
    "script",
    [
        "$ curl https://data.example.net/forecast/‹alnum 32›/59.9",
        "$ ./issue\n‹hex 64›",
        "$ cat app.conf\nMAILER=‹uuid 36›",
        "USER: Try ‹hex 32› there",
        'TOOL call {"with": "‹low 30›"}',
    ],
)
def test_a_random_string_that_stayed_is_named(script):
    assert len(found(script, "random")) == 1


@pytest.mark.parametrize(
    "script",
    [
        "$ git rev-parse HEAD\n‹hex 40›",
        "$ md5sum a\n‹hex 32›  a",
        '$ curl localhost\n{"id": "‹alnum 24›", "parent": "‹uuid 36›", "integrity": "sha512-‹b64 86›=="}',
        "AGENT: TestApplyRejectionsEmptyMapIsNoOp failed in web-7d4b9c8f6-x7k2p for toolu_‹alnum 24›",
        "$ ls\n/var/folders/4n/‹low 30›/T dist/index-‹alnum 12›.js",
    ],
)
def test_hashes_ids_and_names_are_not(script):
    assert found(script, "random") == []


def test_many_random_strings_in_one_place_are_one_item():
    (words,) = found("$ ./list\n" + "\n".join(f"a ‹alnum {size}›" for size in range(30, 50)), "random")
    assert "others" in words


def test_private_hosts_are_told_from_code_and_versions():
    private = ["10.4.0.17", "db.shop.internal", "nas.local", "shop.abc.eu-west-1.rds.amazonaws.com", "fd12:3456::1"]
    text = "{} https://{} ssh {} {} {}".format(*private)
    harmless = "127.0.0.1 10.0.0.0/8 v2 4.7.2.1 settings.local .env.local host.docker.internal https://example.com"
    assert found(f"USER: {text} {harmless}", "host") == private


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("$ cd a && printenv | sort\nA=1", ["printenv (an environment)"]),
        ("! docker exec web env\nA=1", ["docker exec web env (an environment)"]),
        ("$ psql -c 'SELECT * FROM users'\n1", ["psql -c SELECT * FROM users (a database)"]),
        ("$ op read op://a/b/c\nSee the vault.", ["op read op://a/b/c (asks for a secret, and none was removed)"]),
        ("$ pg_dump shop > a.sql\nok", []),
        ("$ set -e; env A=1 make\nok", []),
    ],
)
def test_dumps(script, expected):
    assert found(script, "dump") == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("READ /srv/shop/.env\nA=1", [".env (a sensitive name)"]),
        ("$ cat ~/.ssh/config\nHost a", ["~/.ssh/config (a sensitive name)"]),
        ("READ ../blog/a.md\na\nREAD /srv/blog/b/c.md\nc", ["/srv/blog/ (outside the project)"]),
        ("READ src/a.py\na\nREAD /tmp/b\nb\nREAD /usr/include/c.h\nc\nREAD .env.example\nA=", []),
    ],
)
def test_files(script, expected):
    assert found(script, "file") == expected


def test_a_site_has_each_thing_once():
    pages = {"a.json": reviewed(eventful()), "b.json": reviewed(transcript(user("Restart db1.corp")))}
    (host,) = (item for item in merged(pages) if item.kind == "host")
    assert (host.count, host.pages) == (2, ("a.json", "b.json"))
    assert "a.json, turn 1 #m1, and 1 more page" in as_text([host])


def test_the_text_fits_a_screen_and_can_show_all():
    hosts = [f"10.1.{number}.7" for number in range(100)]
    items = merged({"a": reviewed(eventful(), stored=True), "b": reviewed(transcript(user(" ".join(hosts))))})
    assert len(as_text(items).splitlines()) <= 30
    assert all(host in as_text(items, everything=True) for host in hosts)


def test_the_text_has_nothing_that_a_terminal_acts_on():
    text = as_text(reviewed(transcript(agent(read("/srv/\x1b[2J\u202e\n/.env", "A=1")))), everything=True)
    assert ".env" in text
    assert text.replace("\n", "").isprintable()


def test_half_a_character_in_a_path_does_not_stop_the_json():
    assert "/srv/?/.env" in as_json(reviewed(transcript(agent(read("/srv/\ud800/.env", "A=1")), cwd="/app")))


def test_items_can_be_kept():
    items = reviewed(eventful())
    assert pickle.loads(pickle.dumps(items)) == msgspec.json.decode(msgspec.json.encode(items), type=tuple[Item, ...])
    document = json.loads(as_json(items))
    assert (document["unresolved"], document["items"][1]["anchor"]) == (6, items[1].anchor)


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("The replica at db.corp.internal lags.", ["db.corp.internal"]),
        ("Is nas.local up? It runs on atlas.local too.", ["nas.local", "atlas.local"]),
        ("Move it to settings.local, or to threading.local in config.private.", []),
        ("It fails at okhttp.internal.http and in com.shop.db.internal.", []),
    ],
)
def test_a_private_host_is_named_in_prose_and_a_name_in_code_is_not(text, hosts):
    assert sorted(found(f"USER: {text}", "host")) == sorted(hosts)


ROWS = "$ ./report\nfirst_name,last_name,born\n‹Name 6›,‹Name 9›,1961-04-02"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (ROWS, ["people"]),
        ("$ curl localhost\n" + '{"name": "‹Name 6› ‹Name 9›", "email": "‹name 8›@example.org"}\n' * 2, ["people"]),
        ("$ env\nLANG=C", ["dump"]),
        ("READ .env\nMAILER=tiger42", ["file"]),
        ("READ .env\nPORT=3000\nAPI_TOKEN=‹hex 32›\nURL=http://localhost:3000", []),
        ("WRITE .env\nMAILER=tiger42", []),
        ("READ /home/dev/.zshrc\nalias l=ls", []),
        ("$ env | grep LANG\nLANG=C", []),
        ("$ psql -c 'select * from colours'\nred", []),
        ("$ gh pr create --head fix-access-token\nhttps://example.com/pull/1", []),
        ('READ seed.ts\n{firstName: "‹Name 6›", lastName: "‹Name 9›", dob: "1961-04-02"}', []),
        ('$ npm view a\n{"author": {"name": "‹Name 6› ‹Name 9›", "email": "‹name 8›@example.org"}}', []),
        ("AGENT: The token is read by fetchToStoreV1 in key v0.0.0-20240506185236-b8a5c65736ae.", []),
    ],
)
def test_only_what_should_stop_a_sender_is_high(script, expected):
    items = reviewed(case(script).transcript)
    assert [item.kind for item in items if item.unresolved and item.seriousness == "high"] == expected


def test_the_people_of_a_benchmark_stop_nothing():
    run_of_task = msgspec.structs.replace(case(ROWS).transcript, task="refund-4")
    assert [(item.kind, item.seriousness) for item in reviewed(run_of_task)] == [("people", "medium")]


def test_the_rest_of_a_row_that_lost_a_number_is_named():
    assert found("$ ./report\n‹iban 22› owes 40", "people") == ["what is left beside personal data that was removed"]


def test_names_in_code_and_versions_of_modules_are_not_random():
    assert found("AGENT: Call fetchToStoreV1 of v0.0.0-20240506185236-b8a5c65736ae with the key.", "random") == []


def test_public_addresses_are_named_wherever_they_stand():
    script = "$ tail access.log\n93.184.216.34 - GET /\n2606:2800:220:1::7 - GET / Edge/120.0.210.91 at 2026:03:02"
    assert found(script, "host") == ["93.184.216.34", "2606:2800:220:1::7"]


@pytest.mark.parametrize(
    "script",
    [
        "$ git blame a.py\n1a2b3c4d (Sample Writer 2026-03-02 10:00:00 +0000 1) import os",
        "$ git log --format='%h %an %s'\n1a2b3c4 Sample Writer Fix the cart",
        "$ git log --pretty=format:'%h|%ad|%an|%s'\n1a2b3c4|Mon Mar 2|Sample Writer|Fix",
        "$ git log --format=%an\nSample Writer",
        "$ git shortlog -sn\n    12⇥Sample Writer",
    ],
)
def test_authors_are_named_in_any_layout_of_git(script):
    assert found(script, "name") == ["Sample Writer (an author in Git)"]
