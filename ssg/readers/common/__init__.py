"""The parts that readers share. docs/adding-a-format.md shows them in use."""

from ssg.readers.common.blocks import add_blocks, block_file, content_blocks, error_message, split_content, user_parts
from ssg.readers.common.bookkeeping import holds_text, is_bookkeeping
from ssg.readers.common.builder import MAX_SUBAGENT_DEPTH, Builder
from ssg.readers.common.calls import Call, parse_questions, parse_todos
from ssg.readers.common.diffs import (
    change_from_content,
    change_from_files,
    change_from_hunks,
    change_from_strings,
    changes_from_diff,
    changes_from_patch,
)
from ssg.readers.common.facts import git_facts, score_facts
from ssg.readers.common.log import Log
from ssg.readers.common.media import file_from_base64, file_from_bytes, file_from_url
from ssg.readers.common.reads import shell_command, shell_read, strip_line_numbers, tagged_file
from ssg.readers.common.refusals import refusal_reason
from ssg.readers.common.scan import parse_json
from ssg.readers.common.tags import inner, split_tags
from ssg.readers.common.tools import tool_kind
from ssg.readers.common.values import (
    Record,
    as_dict,
    as_float,
    as_int,
    as_list,
    as_str,
    dicts,
    dig,
    first,
    first_str,
    keyword,
    parse_role,
    parse_time,
    seconds_between,
    to_text,
)
from ssg.readers.common.vocabulary import types

__all__ = [
    "MAX_SUBAGENT_DEPTH", "Builder", "Call", "Log", "Record", "add_blocks", "as_dict", "as_float", "as_int", "as_list",
    "as_str", "block_file", "change_from_content", "change_from_files", "change_from_hunks", "change_from_strings",
    "changes_from_diff", "changes_from_patch", "content_blocks", "dicts", "dig",
    "error_message", "file_from_base64", "file_from_bytes", "file_from_url",
    "first", "first_str", "git_facts", "holds_text", "inner", "is_bookkeeping", "keyword", "parse_json",
    "parse_questions", "parse_role", "parse_time", "parse_todos", "refusal_reason", "score_facts",
    "seconds_between", "shell_command", "shell_read", "split_content", "split_tags",
    "strip_line_numbers", "tagged_file", "to_text", "tool_kind", "types", "user_parts",
]  # fmt: skip
