from contextlib import suppress

from ssg.errors import SourceError
from ssg.readers import read
from ssg.redact import redact
from ssg.settings import RedactSettings


def test_real_coding_sessions_raise_no_false_alarm_of_a_secret(corpus):
    transcripts = []
    for file in sorted(corpus.glob("*/**/*.jsonl")):
        with suppress(SourceError):
            transcripts += read(file).transcripts if "messages" not in file.parts else ()
    findings = redact(transcripts, RedactSettings())[1]
    assert {finding.kind for finding in findings} - {"image", "broken-image"} == {"email", "home"}
