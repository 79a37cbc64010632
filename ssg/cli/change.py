"""`ssg page`, `review` and `share`, with `--change`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ssg.change.evidence import Evidence, Wish
from ssg.change.explained import Change
from ssg.change.gathering import Logs, of_range
from ssg.change.git import Repository
from ssg.change.turns import prompts_of
from ssg.change.wishes import wishes_for
from ssg.cli import console
from ssg.cli.ending import counted, finish, tell_findings
from ssg.cli.formats import ENDINGS, Format, Output, format_for
from ssg.cli.logs import memory_for
from ssg.cli.sending import ask_and_send, nearby_sites, require_markdown, show_review, take_turns, write_for
from ssg.cli.site import settings_file, settings_from
from ssg.cli.target import write_page
from ssg.errors import Problem, SourceError, UsageError
from ssg.gate import Finding, OpenLog, public_settings
from ssg.gate.excerpt import as_ranges
from ssg.group.requests import own_words
from ssg.group.short_text import opening
from ssg.rendering.markdown import Limit
from ssg.settings import Settings, with_user_rules
from ssg.system.garbage import rare_collections
from ssg.urls import conversation_name

if TYPE_CHECKING:
    from ssg.review import Item

_SETTINGS_PLACE = "ssg.toml, or in NAME.toml beside a session's log"


class _Found(NamedTuple):
    repository: Repository
    evidence: Evidence
    settings: Settings
    wishes: dict[str, Wish]
    warnings: list[Problem]

    def problems(self, change: Change) -> list[Problem]:
        logs = {it.conversation.log: None for it in self.evidence.sessions if it.name in change.sessions}
        return [*self.warnings, *(problem for log in logs for problem in log.problems())]

    def review(self, change: Change) -> Sequence["Item"]:
        from ssg.review.change import review_change

        return review_change(change, {session.name: session.conversation for session in self.evidence.sessions})


def logs_and_settings(
    sessions: Sequence[Path], config: Path | None, format: str | None, **flags: Any
) -> tuple[Logs, Settings]:
    click.get_current_context().with_resource(rare_collections())
    settings = public_settings(with_user_rules(settings_from(config, None, **flags)))[0]
    site_file = settings_file(config, announce=False)
    opener = partial(OpenLog, settings=settings, format=format or "", memory=memory_for(site_file))
    return Logs(opener, sessions, Path(settings.content) if site_file else None), settings


def page(
    range: str, sessions: Sequence[Path], target: str | None, kind: Format | None, max_chars: int | None, **options: Any
) -> None:
    strict, report = options.pop("strict"), options.pop("report")
    kind = format_for(target, kind)
    if kind not in ("html", "markdown"):
        raise UsageError(f"A change is written as html or markdown. It cannot be written as {kind}.")
    if max_chars and kind != "markdown":
        raise UsageError("--max-chars fits Markdown. Add --format markdown.")
    found = _find(range, sessions, **options)
    change = found.evidence.clear(found.settings, found.wishes)
    _tell_sessions(found.evidence, change, found.wishes)
    limit = Limit(max_chars) if max_chars else None
    output = _write(change, [kind], limit)
    output.tell_dropped(limit)
    name = conversation_name(output.title, "") + ENDINGS[kind]
    done = write_page(output.texts[kind], target, name, None, change.git.settings.redact.from_file)
    finish(done, found.problems(change), _findings(change), strict=strict, report=report, shortened=output.shortened)


def review(range: str, sessions: Sequence[Path], everything: bool, strict: bool, kind: str, **options: Any) -> None:
    from ssg.review import as_json, as_text

    found = _find(range, sessions, **options)
    change = found.evidence.clear(found.settings, found.wishes)
    _tell_sessions(found.evidence, change, found.wishes)
    items, problems = found.review(change), found.problems(change)
    console.emit(as_json(items) if kind == "json" else as_text(items, everything=everything))
    for problem in problems:
        console.report(problem)
    unresolved = any(item.unresolved for item in items)
    if unresolved and kind == "text":
        console.say(f"Put settings in {_SETTINGS_PLACE}.")
    sys.exit(strict and (unresolved or any(problem.about_settings for problem in problems)))


def share(range: str, sessions: Sequence[Path], yes: bool, dry_run: bool, fresh: bool, **options: Any) -> None:
    from ssg.share import choose_destination
    from ssg.share.change import ChangePlan

    where = {key: options.pop(key) for key in ("to", "pr", "remote", "branch", "previewer")}
    max_chars, strict, report = (options.pop(key) for key in ("max_chars", "strict", "report"))
    found = _find(range, sessions, **options)
    site_file = settings_file(options["config"], announce=False)
    nearby = {file for session in found.evidence.sessions for file in nearby_sites(session.conversation.log.path)}
    destination = choose_destination(found.settings, site_file, nearby=nearby, **where)
    require_markdown(destination, max_chars)
    take_turns("change")
    patch = found.evidence.patch
    name = f"{found.repository.root} {patch.branch or patch.commits[0].hash}"
    plan = ChangePlan(found.evidence, found.settings, found.wishes, destination, name, fresh=fresh)
    change = plan.change
    output = write_for(plan, max_chars, partial(_write, change))

    if report:
        tell_findings(_findings(change))
    _tell_sessions(found.evidence, change, plan.wishes)
    show_review(found.review(change), found.problems(change), _SETTINGS_PLACE, yes=yes and not dry_run, strict=strict)
    ask_and_send(plan, output, fresh=fresh, yes=yes, dry_run=dry_run)


def _find(
    range: str, sessions: Sequence[Path], turns: str | None, omit_turns: str | None, cut: Sequence[str], **options: Any
) -> _Found:
    repository = Repository(Path.cwd())
    logs, settings = logs_and_settings(sessions, **options)
    evidence, warnings, _ = of_range(repository, range, logs)
    return _Found(
        repository, evidence, settings, wishes_for(evidence.authors, turns or "", omit_turns or "", cut), warnings
    )


def _write(change: Change, formats: Sequence[Format], limit: Limit | None) -> Output:
    from ssg.group.change import show_change

    shown, settings = show_change(change), change.git.settings
    texts: dict[Format, str] = {}
    dropped: Sequence[str] = ()
    if "html" in formats:
        from ssg.rendering import Renderer, load_theme

        texts["html"] = Renderer(load_theme(settings.theme, settings.theme_options), settings).change(shown)
    if "markdown" in formats:
        from ssg.rendering.markdown.change import change_to_markdown

        texts["markdown"], dropped = change_to_markdown(shown, limit)
    shortened = sum(session.document.clipped for session in shown.sessions) if "html" in formats else 0
    return Output(texts, shown.title, shortened, dropped)


def _findings(change: Change) -> list[tuple[str, Finding]]:
    return [(cleared.name, it) for cleared in (*change.sessions.values(), change.git) for it in cleared.findings]


def _tell_sessions(evidence: Evidence, change: Change, wishes: dict[str, Wish]) -> None:
    """Each turn that would leave, by its number and its prompt. A change without any is refused."""
    if not change.sessions:
        cause = (
            "All that made this change is a draft, is withheld, has no prompt, or is outside the turns that you chose."
        )
        raise SourceError(f"{cause} `ssg forget LOG` shows what is withheld from a session.")
    explained, total = (sum(counts[side] for counts in change.counts) for side in (0, 1))
    sizes = f"{counted(len(change.patch.commits), 'commit')} and {counted(len(change.patch.files), 'file')}"
    console.say(f"The change has {sizes}. Its sessions explain {explained:,} of {counted(total, 'added line')}.")
    for session in evidence.sessions:
        exclusions = evidence.exclusions_of(session, wishes.get(session.name, Wish()))
        withheld = f" Withheld: {exclusions.in_words()}." if exclusions else ""
        if cleared := change.sessions.get(session.name):
            prompts, last = prompts_of(cleared.transcript), max(prompts_of(session.work.transcript))
            about = " ".join(filter(None, (session.name, cleared.transcript.agent, f"({cleared.name})")))
            console.say(f"\n{about}: turns {as_ranges(list(prompts))} of {last}.{withheld}")
            for turn, text in prompts.items():
                console.say(f"  {turn:3}  {opening(own_words(text) or text, 90)}")
        elif withheld or session in evidence.authors:
            console.say(f"\n{session.name} is not shown.{withheld}")
    example = next(iter(change.sessions))
    console.say(f"\nChoose other turns with --turns {example}:1-3, {example}:none or all.\n")
