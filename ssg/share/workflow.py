"""The GitHub Actions workflow, or the GitLab CI job, that builds, checks and deploys a site."""

import json
import re
import shlex
from importlib.metadata import distribution
from pathlib import Path

from ssg.errors import UsageError
from ssg.share.programs import without_credentials

_PACKAGE = "transcript-ssg"
_SOURCE = re.compile(
    r"(?:git\+)?(?:https://(?P<web>[\w.-]+(?::\d+)?)/|ssh://(?:[\w.-]+@)?(?P<ssh>[\w.-]+)(?::\d+)?/|git@(?P<scp>[\w.-]+):)"
    r"(?P<path>[\w.~%+-]+(?:/[\w.~%+-]+)*)/?(?P<rest>(?:@[\w./+-]+)?(?:#subdirectory=[\w./-]+)?)"
)
_TEXT = """\
# Builds the transcripts, checks them, and deploys them to GitHub Pages on each push to the default branch.
# In the repository's settings, under Pages, set the source to "GitHub Actions".
name: Publish transcripts

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install ssg
        # Keep the URL. ssg is in no package index, so its name alone could fetch a stranger's code.
        env:
          SSG: %(requirement)s
        run: |
          case "$SSG" in *"@ git+") echo "Set the variable SSG_SOURCE to the URL of ssg's repository."; exit 1 ;; esac
          python -m pip install "$SSG"
      - name: Build and check
        working-directory: %(folder)s
        run: |
          ssg build --strict -o "$RUNNER_TEMP/site"
          ssg check "$RUNNER_TEMP/site"
          rm "$RUNNER_TEMP/site/.ssg-manifest"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

# One run at a time for each branch, so that an older site never lands on a newer one.
concurrency: pages-${{ github.ref }}
"""
_GITLAB_TEXT = """\
# Builds the transcripts, checks them, and deploys them to GitLab Pages on each push to the default branch.
pages:
  stage: deploy
  image: python:3.13
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: pages
  variables:
    # Keep the URL. ssg is in no package index, so its name alone could fetch a stranger's code.
    SSG: %(requirement)s
  script:
    - |
      case "$SSG" in *"@ git+"|*SSG_SOURCE*) echo "Set the variable SSG_SOURCE to ssg's repository."; exit 1 ;; esac
    - python -m pip install "$SSG"
    - %(enter)s
    - site="$(mktemp -d)/site"
    - ssg build --strict -o "$site"
    - ssg check "$site"
    - rm "$site/.ssg-manifest"
    - cd "$CI_PROJECT_DIR"
    - rm -rf public
    - mv "$site" public
  artifacts:
    paths:
      - public
"""


def gitlab_file(site: Path) -> Path:
    """The project's pipeline or, if it has one that ssg did not write, a file for that to include."""
    main = _repository(site) / ".gitlab-ci.yml"
    if main.exists() and b"ssg build" not in main.read_bytes():
        return main.parent / ".gitlab" / "ssg.yml"
    return main


def gitlab_job(site: Path, source: str = "") -> str:
    """As `workflow`, for GitLab."""
    folder = site.resolve().relative_to(_repository(site).resolve()).as_posix()
    requirement = _requirement(source, "$SSG_SOURCE")
    return _filled(_GITLAB_TEXT, requirement=requirement, enter=f"cd {shlex.quote(f'./{folder}')}")


def workflow_file(site: Path) -> Path:
    """Where the workflow goes: GitHub looks only at the top of a repository."""
    return _repository(site) / ".github" / "workflows" / "ssg.yml"


def workflow(site: Path, source: str = "") -> str:
    """The workflow for the site in this folder. It installs ssg from `source`, or from where this one came from."""
    folder = site.resolve().relative_to(_repository(site).resolve()).as_posix()
    if "${{" in folder:
        raise UsageError("has ${{ in its name, which a workflow would take for code. Rename it.", site)
    return _filled(_TEXT, requirement=_requirement(source, "${{ vars.SSG_SOURCE }}"), folder=folder)


def _filled(text: str, **values: str) -> str:
    return text % {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}


def _repository(site: Path) -> Path:
    top = next((folder for folder in site.resolve().parents if (folder / ".git").exists()), None)
    return top if top and not (site / ".git").exists() else site


def _requirement(named: str, if_unknown: str) -> str:
    """As pip takes it, and over HTTPS, since a runner has no SSH key.

    Where this copy came from a folder or a wheel, the URL is the variable `if_unknown`, which the user has to set.
    """
    start = f"{_PACKAGE}[search] @ git+"
    source = without_credentials(named.strip() or _installed_from())
    if found := _SOURCE.fullmatch(source):
        return f"{start}https://{found['web'] or found['ssh'] or found['scp']}/{found['path']}{found['rest']}"
    if named:
        raise UsageError(f"'{source}' is not a git URL that a workflow can reach. Write https://HOST/OWNER/REPO@TAG.")
    return start + if_unknown


def _installed_from() -> str:
    """The URL and commit that the installer recorded, if it used git."""
    record = json.loads(distribution(_PACKAGE).read_text("direct_url.json") or "{}")
    if record.get("vcs_info", {}).get("vcs") != "git":
        return ""
    inside = f"#subdirectory={record['subdirectory']}" if record.get("subdirectory") else ""
    return f"{without_credentials(record['url'])}@{record['vcs_info']['commit_id']}{inside}"
