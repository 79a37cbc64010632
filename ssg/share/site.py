"""A built site to the Pages branch: first a plan, then the push of just that."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ssg.settings import MANIFEST
from ssg.share.branch import MARKER, SHARED, Branch, Files
from ssg.share.checkout import Checkout
from ssg.share.errors import ShareError, stoppable
from ssg.share.hosts import Hosting, hosting
from ssg.system.stamps import name_digest
from ssg.urls import INDEX_JSON, is_transcript

_NO_PART_OF_THE_SITE = ("CNAME", ".nojekyll", MARKER)
_SHORT_ID = 12


@dataclass(frozen=True, slots=True)
class SitePlan:
    """What publishing would do. Paths are sorted, and start at the top of the site."""

    branch: Branch
    checkout: Checkout
    hosting: Hosting
    new: tuple[str, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]
    foreign: tuple[str, ...]
    """Files, folders and links in the output that ssg did not build, and does not publish."""
    unseen: tuple[str, ...]
    """The pages that were published from elsewhere, and that this plan would undo."""
    before: Files = field(repr=False)
    """The files on the branch that ssg wrote, or that would be written over."""
    after: Files = field(repr=False)


def plan_site(folder: Path, branch: Branch, base_url: str = "", content: Path = Path()) -> SitePlan:
    """Compare the site in `folder` with the branch. The files are copied, so a later build does not alter the plan."""
    built, foreign = _sort_out(folder)
    checkout, marker = Checkout(content, branch), branch.marker(branch.tip.files)
    host = hosting(branch, base_url)
    after = branch.store((path, file.read_bytes()) for path, file in built.items())
    before = _site_part(branch.tip.files, marker, {*after, *(checkout.last_published or ())})
    host.check_fit(_with_site(branch.tip.files, before, after))
    return SitePlan(
        branch,
        checkout,
        host,
        new=tuple(sorted(after.keys() - before.keys())),
        changed=tuple(sorted(path for path in after.keys() & before.keys() if after[path] != before[path])),
        removed=tuple(sorted(before.keys() - after.keys())),
        foreign=tuple(sorted(foreign)),
        unseen=tuple(sorted(filter(is_transcript, _unseen(before, after, marker, checkout)))),
        before=before,
        after=after,
    )


def publish_site(plan: SitePlan, without: Collection[str] = ()) -> bool:
    """Carry out the plan, and delete the shared pages at the paths `without`. False if there was nothing to push."""
    branch, ours = plan.branch, {*plan.after, *plan.before}
    facts = {"files": sorted({file.id[:_SHORT_ID] for file in plan.after.values()}), "commit": plan.checkout.commit()}
    marker = branch.store_marker(facts)

    def replace_site(files: Files) -> Files:
        site = _site_part(files, branch.marker(files), ours)
        if site not in (plan.before, plan.after):
            advice = "Get their changes into your content, and run the command again to see a new plan."
            raise ShareError(f"Someone else has just published to {branch}, so nothing was pushed. {advice}")
        files = {path: file for path, file in files.items() if path not in without}
        return files if site == plan.after else {**_with_site(files, site, plan.after), **marker}

    with stoppable():
        plan.checkout.note_pushing(plan.after)
        has_pushed = branch.update(replace_site)
        plan.checkout.note_published(plan.after)
    return has_pushed


def _site_part(files: Files, marker: dict, ours: Collection[str]) -> Files:
    """The marker lists what ssg wrote by content, since a list of paths would give away the unlisted pages."""
    written = set(marker.get("files", ()))

    def is_ours(path: str) -> bool:
        if "files" in marker:
            return path in ours or files[path].id[:_SHORT_ID] in written
        # Release 1.1 kept no such list.
        return (
            path in (*ours, INDEX_JSON, "sitemap.xml")
            or path.endswith(".html")
            or path.startswith(("assets/", "pagefind/"))
        )

    site = (path for path in files if path not in _NO_PART_OF_THE_SITE and not path.startswith(SHARED))
    return {path: files[path] for path in site if is_ours(path)}


def _unseen(theirs: Files, ours: Files, marker: dict, checkout: Checkout) -> set[str]:
    """Where the branch differs from this site, and not because this checkout has changed since it last published."""
    differing = {path for path in theirs.keys() | ours.keys() if theirs.get(path) != ours.get(path)}
    if not theirs or checkout.contains(marker.get("commit", "")):
        return set()
    if (last := checkout.last_published) is not None:
        return {path for path in differing if (theirs[path].id if path in theirs else "") not in last.get(path, [""])}
    # Release 1.1 kept no record, so only the loss of a page can be told.
    return differing if "files" in marker else differing - ours.keys()


def _with_site(files: Files, old: Files, site: Files) -> Files:
    return {**{path: file for path, file in files.items() if path not in old}, **site}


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
