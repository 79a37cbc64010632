"""A built site to the Pages branch: first a plan, then the push of just that."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from ssg.settings import MANIFEST
from ssg.share.branch import MARKER, SHARED, Branch, Files
from ssg.share.errors import ShareError, stoppable
from ssg.share.hosts import Hosting, hosting
from ssg.system.stamps import name_digest

_KEPT = ("CNAME", ".nojekyll", MARKER)


@dataclass(frozen=True, slots=True)
class SitePlan:
    """What publishing would do. Paths are sorted, and start at the top of the site."""

    branch: Branch
    hosting: Hosting
    new: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    foreign: tuple[str, ...]
    """Files, folders and links in the output that ssg did not build, and does not publish."""
    before: Files = field(repr=False)
    after: Files = field(repr=False)


def plan_site(folder: Path, branch: Branch, base_url: str = "") -> SitePlan:
    """Compare the site in `folder` with the branch. The files are copied, so a later build does not alter the plan."""
    built, foreign = _sort_out(folder)
    before = _site_part(branch.tip.files)
    host = hosting(branch, base_url)
    after = branch.store((path, file.read_bytes()) for path, file in built.items())
    host.check_fit(_with_site(branch.tip.files, after))
    return SitePlan(
        branch,
        host,
        new=tuple(sorted(after.keys() - before.keys())),
        changed=tuple(sorted(path for path in after.keys() & before.keys() if after[path] != before[path])),
        removed=tuple(sorted(before.keys() - after.keys())),
        foreign=tuple(sorted(foreign)),
        before=before,
        after=after,
    )


def publish_site(plan: SitePlan) -> bool:
    """Carry out the plan. False if there was nothing to push."""

    def replace_site(files: Files) -> Files:
        if _site_part(files) not in (plan.before, plan.after):
            advice = "Get their changes into your content, and run the command again to see a new plan."
            raise ShareError(f"Someone else has just published to {plan.branch}, so nothing was pushed. {advice}")
        return _with_site(files, plan.after)

    with stoppable():
        return plan.branch.update(replace_site)


def _is_kept(path: str) -> bool:
    return path in _KEPT or path.startswith(SHARED)


def _site_part(files: Files) -> Files:
    return {path: file for path, file in files.items() if not _is_kept(path)}


def _with_site(files: Files, site: Files) -> Files:
    return {**site, **{path: file for path, file in files.items() if _is_kept(path)}}


def _sort_out(folder: Path) -> tuple[dict[str, Path], list[str]]:
    """The files that the build's manifest lists, and the paths of all else. No link is followed.

    The manifest itself stays behind: its digests would confirm a guess at an unlisted page's name.
    """
    manifest = folder / MANIFEST
    lines = manifest.read_text(encoding="ascii", errors="replace").splitlines() if manifest.is_file() else []
    missing = {line for line in lines if len(line) == 32}
    built, foreign, folders = {}, [], [("", folder)] if missing else []
    for prefix, parent in folders:
        for entry in parent.iterdir():
            is_link = entry.is_symlink()
            path = unicodedata.normalize("NFC", prefix + entry.name) + ("/" if entry.is_dir() and not is_link else "")
            if is_link or name_digest(path) not in missing:
                foreign += [path] if path != MANIFEST else []
                continue
            missing.remove(name_digest(path))
            if path.endswith("/"):
                folders.append((path, entry))
            else:
                built[path] = entry
    if missing or not built:
        raise ShareError("does not hold a whole site that ssg built. Run `ssg build`, and publish again.", folder)
    return built, foreign
