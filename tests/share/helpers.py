import shutil
from pathlib import Path

import ssg
from ssg.share import Branch, Parcel, plan_site, prepare, publish_site, send
from tests.add.test_add import session


def parcel(text="One", title="Why the test was flaky"):
    return Parcel(title, f"# {text}", f"<h1>{text}</h1>", {"sent": text})


def share(destination, text="One", key="a", **options):
    return send(prepare(destination, key), parcel(text), **options)


def build(*names, prompt="Why?", out="site_out"):
    """A site of just these pages."""
    shutil.rmtree("content", ignore_errors=True)
    for name in names:
        session(f"content/{name}.jsonl", f"{prompt} {name}", identity=name)
    assert ssg.build("content", out).ok
    return Path(out)


def publish(folder=Path("site_out"), *where):
    plan = plan_site(folder, Branch(*where))
    publish_site(plan)
    return plan


def snapshot(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}
