"""OpenTelemetry spans with the GenAI attributes: a conversation for each conversation id or, without one, each trace.

Left out on purpose: resource attributes, spans that are not GenAI's, `gen_ai.tool.definitions` and all other
attributes that are not messages, the history that each model call repeats, and any answer but the first of several.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ssg.model import Transcript
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import first_str
from ssg.readers.otel.spans import Span, holds_spans, spans_in
from ssg.readers.otel.threads import conversation


def detect(log: Log) -> bool:
    return any(map(holds_spans, log.head))


def read(log: Log) -> Iterator[Transcript]:
    traces: dict[str, list[Span]] = defaultdict(list)
    for line, record in log.peek_records():
        for span in spans_in(record, line):
            traces[span.trace].append(span)
    groups: dict[str, list[Span]] = defaultdict(list)
    for trace, spans in traces.items():
        spans.sort(key=lambda span: span.start)
        names = (first_str(span.attributes, "gen_ai.conversation.id") for span in spans)
        groups[next(filter(None, names), trace)] += spans
    for name, spans in groups.items():
        with log.guard(spans[0].line):
            if any(span.has_messages for span in spans):
                yield conversation(TranscriptBuilder(log), name, spans)
            elif any(span.operation for span in spans):
                advice = "Turn on the capture of message content, so that spans have gen_ai.input.messages."
                log.warn(f"has a GenAI trace without messages in its spans' attributes. {advice}", spans[0].line)
