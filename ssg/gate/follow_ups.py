"""A subagent's whole log stands under the call that started it, even what a later call asked of it."""

from collections import Counter

from msgspec.structs import replace

from ssg.model import AgentMessage, Cut, Message, Notice, Text, ToolCall, Transcript, UserMessage
from ssg.model.calls import own_calls

_TELLING = 20
"""A request of this length is known again within the words that a harness puts round it."""


def without_follow_ups(left: Transcript, whole: Transcript) -> Transcript:
    """What is `left` of a transcript, without the work that subagents did for the calls that are gone."""
    if left is whole or not any(call.subagent for call in own_calls(left)):
        return left
    missing = Counter(call.id for call in own_calls(whole)) - Counter(call.id for call in own_calls(left))
    gone = [request for call in own_calls(whole) if call.id in missing for request in _requests(call)]

    def cleared(message: Message) -> Message:
        if not isinstance(message, AgentMessage):
            return message
        parts = (_without_work_for(gone, part) if isinstance(part, ToolCall) else part for part in message.content)
        return replace(message, content=tuple(parts))

    return replace(left, messages=tuple(map(cleared, left.messages))) if gone else left


def _requests(call: ToolCall) -> list[str]:
    """The texts that it may have sent to a subagent."""
    if call.kind not in ("subagent", "other"):
        return []
    return [value.strip() for value in (call.target, *call.args.values()) if isinstance(value, str) and value.strip()]


def _without_work_for(requests: list[str], call: ToolCall) -> ToolCall:
    """A mark stands for each such request and for all that follows it, up to the next prompt."""
    if not call.subagent:
        return call
    kept: list[Message] = []
    output, is_cutting = call.output, False
    for message in call.subagent.messages:
        said = _text_of(message)
        is_follow_up = bool(kept) and not isinstance(message, AgentMessage)
        if is_follow_up and any(it == said or (len(it) >= _TELLING and it in said) for it in requests):
            is_cutting = True
            kept.append(UserMessage(id=message.id, content=(Cut(what="turn"),)))
        elif not is_cutting or isinstance(message, UserMessage):
            is_cutting = False
            kept.append(message)
        elif said and said in output:  # The call's result may be the subagent's last report.
            output = ""
    return replace(call, subagent=replace(call.subagent, messages=tuple(kept)), output=output)


def _text_of(message: Message) -> str:
    if isinstance(message, Notice):
        return message.text.strip()
    return "\n".join(part.text for part in message.content if isinstance(part, Text)).strip()
