"""`ssg check`: hold a built site, or one page, to the HTML contract."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path

import click

from ssg.cli import console
from ssg.cli.ending import counted
from ssg.cli.options import config_option, text_or_json_option
from ssg.cli.site import is_site, settings_file
from ssg.errors import Problem
from ssg.settings import load_settings, rules_for_check


def _list_rules(ctx: click.Context, _param: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ssg.check import RULES

        console.emit("\n".join(f"{name:17}{meaning}" for name, meaning in RULES.items()))
        ctx.exit()


@click.command("check", short_help="Check a built site for faults, broken links and secrets.")
@click.argument("out", required=False, type=click.Path(path_type=Path))
@click.option("--skip", metavar="RULE", multiple=True, help="Switch off a rule, such as script. Repeatable.")
@text_or_json_option("format", "One finding a line (the default), or JSON for tools.")
@click.option("--rules", is_flag=True, expose_value=False, callback=_list_rules, help="List the rules and exit.")
@config_option
def command(out: Path | None, skip: tuple[str, ...], format: str, config: Path | None) -> None:
    """Check a built site or one page: structure, links, scripts, outside requests and secrets.

    OUT is a folder or an HTML file; by default, the site's output folder. The exit status is 1 if there are findings,
    or no page to check.
    """
    from ssg.check import check

    file = settings_file(config, out)
    settings = load_settings(file)
    # A site's own folder stands for its output, unless that folder is itself what gets published.
    path = out if out and not (is_site(out, file) and not (out / "index.html").exists()) else Path(settings.output)
    redact = rules_for_check(settings)
    report = check(path, skip=skip, redact=redact, base_url=settings.base_url, jobs=os.cpu_count() or 1)

    if format == "json":
        findings = [asdict(finding) for finding in report.findings]
        console.emit(json.dumps({"ok": report.ok, "pages": report.pages, "findings": findings}, indent=2))
    elif report.findings:
        console.emit("\n".join(str(finding).replace("\n", "\\n") for finding in report.findings))

    if report.findings and format == "text":
        console.say("`ssg check --rules` says what each rule asks, and --skip RULE switches one off.")
    if report.pages:
        console.say(f"Checked {_count(report.pages, 'page')}: {_count(len(report.findings), 'finding')}.")
    else:
        cause = "holds no page" if path.is_dir() else "is not an HTML page" if path.exists() else "does not exist"
        advice = "Run `ssg build` first, or name a built site or an .html file."
        console.report(Problem(f"{cause}, so nothing was checked. {advice}", str(path), severity="error"))
    sys.exit(0 if report.ok else 1)


def _count(number: int, noun: str) -> str:
    return counted(number, noun) if number else f"no {noun}s"
