"""Takes the pictures in the README and the docs from the samples. Needs Chromium on PATH."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import ssg
from ssg.group.change import show_change
from ssg.rendering import Renderer, load_theme
from ssg.rendering.gallery.change import sample_change
from ssg.settings import Settings

HERE = Path(__file__).parent
SAMPLE = HERE.parent.parent / "content" / "flaky-retry-test.json"


def shot(browser: Browser, theme: str, scheme: str, size: tuple[int, int], start: str, opened: str = "") -> Image.Image:
    """The sample from the element that matches `start` down, with the folds that match `opened` open."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, *ssg.build(SAMPLE, folder, theme=theme).pages)
        page = browser.new_page(
            viewport={"width": size[0], "height": size[1]},
            color_scheme="dark" if scheme == "dark" else "light",
            device_scale_factor=1.5,
            reduced_motion="reduce",
        )
        page.goto(file.as_uri())
        if opened:
            page.evaluate("selector => document.querySelectorAll(selector).forEach(fold => fold.open = true)", opened)
        page.locator(start).first.evaluate("element => scrollBy(0, element.getBoundingClientRect().top - 14)")
        return Image.open(BytesIO(page.screenshot()))


def change_shot(browser: Browser) -> Image.Image:
    """The gallery's sample change, down to the end of its second file."""
    html = Renderer(load_theme(), Settings()).change(show_change(sample_change(Settings())))
    page = browser.new_page(viewport={"width": 1100, "height": 1400}, device_scale_factor=1.5)
    page.set_content(html)
    bottom = page.locator(".change-file").nth(1).evaluate("file => file.getBoundingClientRect().bottom")
    return Image.open(BytesIO(page.screenshot(clip={"x": 0, "y": 55, "width": 1100, "height": bottom - 40})))


def side_by_side(name: str, *shots: Image.Image) -> None:
    sheet = Image.new("RGB", (sum(each.width for each in shots), shots[0].height))
    for place, each in enumerate(shots):
        sheet.paste(each, (place * each.width, 0))
    sheet.save(HERE / name, optimize=True)


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        size = (700, 860)
        opened = shot(
            browser,
            "default",
            "dark",
            size,
            ".turn-user",
            "#cause > .reasoning, #cause .read-group, #cause .tool-calls-disclosure:first-of-type",
        )
        side_by_side("page.png", shot(browser, "default", "light", size, "h1"), opened)
        side_by_side("change.png", change_shot(browser))
        looks = (("default", "light"), ("catppuccin", "dark"), ("chat", "light"))
        side_by_side("themes.png", *(shot(browser, theme, scheme, (480, 760), ".turn-user") for theme, scheme in looks))


if __name__ == "__main__":
    main()
