"""The ways in which a credential or a person's data turns up in everyday work, and those in which nothing may go."""

import subprocess
import sys
from pathlib import Path

import pytest

from ssg.gate import Page
from ssg.redact import redact
from ssg.settings import RedactSettings
from tests.redact.scripts import case, scripts

SCRIPTS = {
    name: script
    for file in sorted(Path(__file__).with_name("everyday").iterdir())
    for name, script in scripts(file).items()
}


def clean(transcript, **options):
    return redact(transcript, RedactSettings(**options))[0]


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_secret_goes_and_the_rest_stays(name):
    sample = case(SCRIPTS[name])
    once = clean(sample.transcript)
    assert sample.faults(once) == []
    assert clean(once) == once


def test_no_sign_keeps_a_rule_from_what_it_would_find(monkeypatch):
    samples = [case(script).transcript for script in SCRIPTS.values()]
    with_signs = list(map(clean, samples))
    monkeypatch.setattr("ssg.redact.signs._compiled", lambda _: None)
    assert list(map(clean, samples)) == with_signs


def test_each_of_many_secrets_goes_where_it_stands_alone():
    sample = case("USER: " + "".join(f"API_TOKEN=«hex {size}»\n⟨and⟩ «hex {size}»\n" for size in range(24, 124)))
    assert sample.faults(clean(sample.transcript)) == []


def test_what_a_call_printed_goes_from_the_rest_too():
    sample = case("$ gh auth token\n«hex 40»\nAGENT: ⟨I will use⟩ «hex 40».")
    assert sample.faults(clean(sample.transcript)) == []


def test_a_secret_goes_after_it_is_decoded():
    sample = case("READ secret.yaml\nmailer: «cTdXejJMazlYdjRUYjhS»\nAGENT: ⟨It reads⟩ «q7Wz2Lk9Xv4Tb8R».")
    assert sample.faults(clean(sample.transcript)) == []


def test_colours_do_not_hide_what_a_call_printed():
    sample = case("$ gh auth token\n\x1b[32m«hex 40»⟨\x1b[0m⟩")
    assert sample.faults(clean(sample.transcript)) == []


def test_settings_hold_for_what_a_call_printed():
    sample = case("$ printenv API_TOKEN\n«hex 16»")
    assert clean(sample.transcript, off=("secret",)) == sample.transcript
    assert clean(sample.transcript, allow=tuple(sample.gone)) == sample.transcript


def test_the_personal_class_can_be_switched_off_or_allowed():
    sample = case("$ cat row.json\n" + '{"surname": "«Name 9»", "iban": "«iban 22»"}')
    assert clean(sample.transcript, off=("personal",)) == sample.transcript
    assert (
        clean(sample.transcript, allow=('"surname": "' + sample.gone[0], "".join(sample.gone[1:]))) == sample.transcript
    )


@pytest.mark.parametrize("off", ["personal", "home"])
def test_the_login_stays_as_a_word_if_either_class_is_off(off):
    assert clean(["/home/kestrel/a", "kestrel 41 node"], off=(off,))[1] == "kestrel 41 node"


def test_a_login_that_the_log_uses_as_a_noun_stays():
    assert clean(["/home/kestrel/a", "Draw a kestrel in flight"]) == ["/home/USER/a", "Draw a kestrel in flight"]


def test_the_name_that_a_page_is_signed_with_stays():
    page = Page(author="kestrel")
    assert clean(("/home/kestrel/a", page)) == ("/home/USER/a", page)


def test_a_colour_code_makes_no_password_of_a_count():
    text = "Total: 185  \x1b[0;32mPass: 184\x1b[0m  Fail: 1"
    assert clean(text) == text


def test_the_libraries_for_numbers_load_only_when_one_turns_up():
    code = "import sys; from ssg.redact import redact; from ssg.settings import RedactSettings as Settings;"
    code += "redact('The phone layout of 2026-03-02 is done.', Settings()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"ssg.redact.personal", "stdnum", "phonenumbers"}.intersection(loaded) == {"ssg.redact.personal"}
