"""The names that agents give their tools and arguments. Each is written here in lower case, without `_` or `-`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from ssg.model import ToolKind
from ssg.readers.common.values import as_dict, as_str

_NAMES: dict[ToolKind, str] = {
    "read": """read readfile readtextfile view viewfile viewimage open openfile notebookread cat readskillfile
        readmediafile""",
    "search": """grep glob ls rg find list listdir listdirectory listfiles grepsearch searchfilecontent searchfiles
        filesearch listcodedefinitionnames searchknowledgefiles queryknowledgefiles retrieval
        codebasesearch semanticsearch codesearch globfilesearch findfile searchdir searchfile readmanyfiles""",
    "edit": """edit multiedit write writefile writetofile create createfile editfile editfiles replace strreplace
        searchreplace replaceinfile applypatch patch applydiff notebookedit delete deletefile insert insertcontent
        searchandreplace strreplacefile replacestringinfile multireplacestringinfile inserteditintofile""",
    "run": """bash shell sh powershell shellcommand execcommand execute executebash executecommand runcommand
        runshellcommand runterminalcmd localshell localshellcall bashtool bashcommand terminal containerexec runcode
        executecode bashcodeexecution runinterminal bashsession""",
    "web": """webfetch websearch websearchcall googlewebsearch fetch fetchurl web webrun browser searchweb
        fetchwebpage readwebpage browseraction tavilysearch tavilysearchresultsjson duckduckgosearch
        duckduckgoresultsjson bravesearch googlesearch internetsearch urlcontext webbrowsergo webbrowserclick
        webbrowsertype webbrowsertypesubmit webbrowserscroll webbrowserback webbrowserforward webbrowserrefresh
        browsernavigate browserclick browsertype browserscroll browsergetstate browsergetcontent browsergoback""",
    "plan": """todowrite todoread writetodos updateplan todolist taskcreate taskupdate updatetodolist managetodolist
        settodolist exitspecmode exitplanmode proposeplan createplan tasktracker readtodos""",
    "question": "askuserquestion askuser askquestion question requestuserinput askfollowupquestion",
    "subagent": """task agent subagent spawnagent spawnsubagent spawnexploreagent spawncomputeruseagent invokeagent
        runsubagent""",
}
_INTERPRETERS = {
    "python": """python pythonuservisible runpython executepython runipython executeipythoncell codeinterpreter
        codeexecution pythoncodeexec statefulpythoncodeexec pythonrepl pythonreplast""",
    "javascript": "repl jsrepl",
}
LANGUAGES = {name: language for language, names in _INTERPRETERS.items() for name in names.split()}
"""The tools that run code which is not a shell's."""
_KINDS: dict[str, ToolKind] = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_KINDS |= dict.fromkeys(LANGUAGES, "run")
EDITORS = ("strreplaceeditor", "strreplacebasededittool", "texteditor", "fileeditor")
"""One tool that reads or edits, by its `command`."""

_LABELLED = {
    "Created a canvas": "canmorecreatetextdoc",
    "Updated a canvas": "canmoreupdatetextdoc",
    "Commented on a canvas": "canmorecommenttextdoc",
    "Generated an image": "dalletext2im imagegentext2im imagegeneration t2uay3ksj1i4kz",
    "Used memory": "bio memory memoryuseredits savememory personalcontext",
    "Searched earlier chats": "conversationsearch recentchats",
    "Read an earlier chat": "readconversation",
    "Presented": "presentfiles",
    "Used a skill": "skill activateskill",
    "Asked an advisor": "advisor",
    "Looked up tools": "toolsearch",
    "Entered plan mode": "enterplanmode",
    "Listed the tasks": "tasklist",
    "Looked up a task": "taskget",
    "Checked a background task": "bashoutput taskoutput readbash readpowershell getterminaloutput",
    "Stopped a background task": "killshell killbash taskstop stopbash stoppowershell",
    "Waited for a subagent": "waitagent readagent",
    "Resumed a subagent": "resumeagent",
    "Closed a subagent": "closeagent",
    "Marked the task complete": "marktaskcomplete completetask taskcomplete",
}
LABELS = {name: label for label, names in _LABELLED.items() for name in names.split()}
"""Built-in tools of no known kind whose names tell a reader little. A label has at most 30 characters."""

PROPOSES_PLAN = ("exitplanmode", "exitspecmode", "proposeplan", "createplan")
DELETES = ("delete", "deletefile")

PATH = ("filepath", "path", "absolutepath", "targetfile", "notebookpath", "filename", "file")
TARGET: dict[ToolKind, tuple[str, ...]] = {
    "read": PATH,
    "edit": PATH,
    "search": (
        "pattern",
        "globpattern",
        "query",
        "regex",
        "searchterm",
        "filename",
        "path",
        "dirpath",
        "targetdirectory",
    ),
    "run": ("command", "cmd", "keystrokes", "script", "code", "input"),
    "web": ("url", "query", "searchterm", "q", "prompt", "input"),
    "subagent": ("prompt", "message", "task"),
    "other": ("skill",),
}
INTENT = ("modelintent", "description", "explanation", "instruction", "justification")
OLD = ("oldstring", "oldstr", "oldtext", "search")
NEW = ("newstring", "newstr", "newtext", "replace", "inserttext", "newsource")
CONTENT = ("content", "contents", "filetext")
PATCH = ("patchtext", "patch", "diff", "input")
TODOS = ("todos", "todolist", "plan", "items", "entries")


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`file_path`, `filePath` and `File-Path` are all `filepath`."""
    return name.lower().removeprefix("functions.").replace("_", "").replace("-", "").replace(".", "")


def tool_kind(name: str, args: Any = None) -> ToolKind:
    plain = plain_name(name)
    if plain in EDITORS:
        return "read" if as_str(as_dict(args).get("command")) == "view" else "edit"
    return _KINDS.get(plain, "other")
