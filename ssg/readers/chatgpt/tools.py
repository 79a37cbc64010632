"""A call, and the messages after it that are its result. Neither has an id."""

from __future__ import annotations

import re

from ssg.model import Source
from ssg.readers.chatgpt.markers import plain_text
from ssg.readers.chatgpt.message import Message
from ssg.readers.common.calls.call import Call
from ssg.readers.common.content.citations import unique, web_source
from ssg.readers.common.opening.json_text import parse_json
from ssg.readers.common.values import Record, as_dict, as_list, as_str, dicts, dig, first_str, parse_time, without

PRIVATE_TOOLS = ("bio", "memory", "personal_context", "user_info", "user_settings")
"""These read or write what ChatGPT knows about the user. That they were called is shown, and nothing more."""
FILE_TOOLS = ("file_search", "myfiles_browser")

_FUNCTION = re.compile(r'(?:search|open_url)\(\s*("(?:[^"\\]|\\.)*+")\s*\)')
_FOR_THE_MODEL = re.compile(r"\s*(?:DALL·E|GPT-\w+) (?:displayed|returned) \d+ images?|Processing image\s")
_SHELL = re.compile(r"(?:/bin/)?bash -l?c ")


def family(tool: str) -> str:
    """Of `web.run` it is `web`."""
    return tool.partition(".")[0].strip().lower()


def describe(call: Call) -> None:
    """Sort a call into its kind, and move its input, which is JSON or free text, to where it shows best."""
    text = as_str(call.args)
    args = as_dict(parse_json(text))
    if family(call.name) in PRIVATE_TOOLS:
        call.args = None
    elif family(call.name) in ("web", "browser"):
        call.kind = "web"
        if function := _FUNCTION.fullmatch(text.strip()):
            call.args = {"query": parse_json(function[1]) or function[1]}
        else:
            _take_queries(call, without(args, "response_length"), "search_query")
    elif family(call.name) in FILE_TOOLS:
        call.kind = "search"
        _take_queries(call, args, "queries")
    elif call.name in ("python", "python_user_visible", "container.exec"):
        shell = _SHELL.match(text)
        call.args = args if "cmd" in args else {"code": text[shell.end() :] if shell else text}
        call.set(language="" if shell else None)
    elif isinstance(args.get("prompt"), str):
        call.args = args
        call.set(target=args.pop("prompt"))


def answer(call: Call, results: list[Message]) -> None:
    """Give a call its results."""
    call.status = "error" if any(map(_failed, results)) else "completed"
    call.ended = parse_time(results[-1].record.get("create_time"))
    if family(call.name) in PRIVATE_TOOLS:
        return
    sources = unique(source for result in results for source in found_pages(result))
    call.output = "\n\n".join(filter(None, map(_output, results)))
    call.set(sources=sources)
    if sources and as_str(call.args).startswith(("mclick(", "click(", "quote")):
        call.args = None  # Places in a list that the reader cannot see.
        call.set(target=sources[0].url)


def found_pages(message: Message) -> list[Source]:
    pages = [message.content, *dicts(dig(message.metadata, "_cite_metadata", "metadata_list"))]
    for group in dicts(message.metadata.get("search_result_groups")):
        pages += dicts(group.get("entries"))
    return unique(map(web_source, pages))


def _take_queries(call: Call, args: Record, key: str) -> None:
    if queries := [query for item in as_list(args.get(key)) if (query := as_str(item) or first_str(item, "q"))]:
        call.args = without(args, key)
        call.set(target="; ".join(queries))


def _failed(result: Message) -> bool:
    status = as_str(dig(result.metadata, "aggregate_result", "status"))
    return result.type == "system_error" or status not in ("", "success") or result.metadata.get("status") == "failed"


def _output(result: Message) -> str:
    text = result.text
    lists_pages = result.type == "tether_browsing_display" and found_pages(result)
    if result.hidden or lists_pages or _FOR_THE_MODEL.match(text):
        return ""
    if family(result.author) not in ("web", "browser", *FILE_TOOLS):
        return text.replace("<<ImageDisplayed>>", "")
    return "\n".join(filter(None, (first_str(result.content, "title"), plain_text(text).strip())))
