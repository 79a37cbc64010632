"""Backslashes that are no escapes: those in a Windows path, and those typed in a terminal to get a new line."""

import re

_PATH_START = r"""
      (?: (?<=\b[A-Za-z]:) | (?<=[A-Za-z]%) | (?<=(?<!\w)[.~]) ) (?=\\[^\\])    # C:\a, %TEMP%\a, ..\a
    | (?<![\w\\]) (?=\\\\[\w.?$-]{1,63}+\\[^\\])                                # \\server\share
    # After a name, if one of the next few backslashes would not have been written as an escape.
    | (?<=\w) (?= (?:\\[^\s\\]{1,80}+){0,8}? \\ (?: [A-Za-z0-9] | (?:\.|__|\*\.)[A-Za-z] ) )
"""
_PATH_PART = r"""
    \\++ (?: \*\*(?=\\) | \*(?!\*) )?
    (?: [^\s\\*`<>"|\[\]] | \*(?=[\w.]) | \[[\w.-]{1,40}\] | [ ](?=(?:[\w()&.-]{1,40}+[ ]){0,2}[\w()&.-]{1,40}+\\) )*+
"""
WINDOWS_PATH = f"(?xa)(?:{_PATH_START})(?:{_PATH_PART})++"
"""A path, from its first backslash on."""

_FENCE = re.compile(r" {0,3}(?:`{3,}+(?!.*`)|~{3,})")
# A command has a space before its backslash, and a path has another backslash or a drive.
_TYPED_END = re.compile(r"(?:^|\s)(?![A-Za-z]:\\$)[^\s\\]++\\$|\w[.?!:] \\$|^\\$")
_COMMAND_GOES_ON = re.compile(r"  |\t|--\w|&&|\|")


def without_continuations(prompt: str) -> str:
    """The prompt without the backslashes that stood for its line breaks. Pasted commands and code keep theirs."""
    if "\\\n" not in prompt:
        return prompt
    lines = prompt.split("\n")
    in_code = pasted = False
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if not pasted and _TYPED_END.search(line) and not _COMMAND_GOES_ON.match(following):
            lines[number] = line[:-1]
        if _FENCE.match(line):
            in_code = not in_code
            pasted = in_code and not line.endswith("\\")
    return "\n".join(lines)
