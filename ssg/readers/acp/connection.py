"""Takes each message to its session. Many logs hold one side only, and each side numbers its own requests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ssg.model import Transcript
from ssg.readers.acp.content import error_text
from ssg.readers.acp.session import Session
from ssg.readers.common.builder import TranscriptBuilder
from ssg.readers.common.log import Log
from ssg.readers.common.values import Record, as_dict, as_str, dicts, dig, first, first_str

_FROM_CLIENT = ("initialize", "authenticate", "session/")
_Request = tuple[str, Record, Session | None]


class Connection:
    """All that passed between one client and one agent."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._sessions: dict[str, Session] = {}
        self._current: Session | None = None
        self._agent = self._cwd = ""
        self._client_requests: dict[str, _Request] = {}
        self._agent_requests: dict[str, _Request] = {}
        self._two_sided = False
        self._time: Any = None
        self._line = 0

    def transcripts(self) -> Iterator[Transcript]:
        for session in self._sessions.values():
            if not session.is_subagent:
                yield session.finish(self._agent)

    def receive(self, frame: Record, time: Any, line: int) -> None:
        self._time, self._line = time, line
        key = as_str(frame.get("id"))
        if frame.get("error"):
            self._error(key, frame["error"])
        elif "result" in frame and not frame.get("params"):
            self._reply(key, as_dict(frame["result"]))
        elif method := first_str(frame, "method"):
            self._request(key, method, as_dict(frame.get("params")))

    def _session(self, name: str = "", known: Session | None = None) -> Session:
        """The session of this name, or else the one that spoke last."""
        session = known or (self._sessions.get(name) if name else self._current)
        if name and not session and (session := self._sessions.pop("", None)):
            session.id = name
        session = self._current = session or Session(TranscriptBuilder(self._log), name, self._cwd)
        self._sessions[session.id] = session
        session.at(self._line, self._time)
        return session

    def _request(self, key: str, method: str, params: Record) -> None:
        if method.startswith("_"):
            return
        if method in ("session/new", "session/load", "session/resume"):
            self._cwd = first_str(params, "cwd") or self._cwd
        name = first_str(params, "sessionId")
        needs_session = name or method in Session.METHODS
        session = self._session(name) if needs_session else None
        if session:
            session.request(method, params)
            # A session that spoke before it was said to be a child stays a conversation of its own.
            if child := session.subagents.get(as_str(dig(params, "update", "sessionId"))):
                self._sessions.setdefault(child.id, child)
        if method in ("session/update", "session/cancel") or method.startswith("mux/"):
            return
        from_client = method.startswith(_FROM_CLIENT) and method != "session/request_permission"
        self._two_sided = self._two_sided or from_client
        (self._client_requests if from_client else self._agent_requests)[key] = (method, params, session)

    def _reply(self, key: str, result: Record) -> None:
        """Ids collide, so a reply's shape says whose it is. An empty one is taken to answer the agent first."""
        from_agent = result.keys() & {"stopReason", "sessionId", "protocolVersion", "modes", "models", "configOptions"}
        if not from_agent and key in self._agent_requests:
            method, params, session = self._agent_requests.pop(key)
            if session:
                session.calls_for(params).answered(method, params, result)
            return
        method, params, session = self._client_requests.pop(key, ("", {}, None))
        if info := first(result, "agentInfo", "info"):
            self._agent = first_str(info, "title", "name")
        if "stopReason" in result:
            self._session(known=session).end_turn(first_str(result, "stopReason"), usage=result.get("usage"))
        elif session or "sessionId" in result:
            name = first_str(result, "sessionId")
            session = self._session(name, None if name else session)
            session.replaying = False
            session.configure(dicts(result.get("configOptions")), dig(result, "models", "currentModelId"))

    def _error(self, key: str, error: Any) -> None:
        """Only an error in answer to a prompt is the turn's."""
        if self._two_sided and self._agent_requests.pop(key, None):
            return
        method, _, session = self._client_requests.pop(key, ("", {}, None))
        if session:
            session.replaying = False
        if method == "session/prompt" or (not self._two_sided and self._current):
            self._session(known=session).end_turn("error", error_text(error))
