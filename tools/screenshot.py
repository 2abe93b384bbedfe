"""Take the README's picture of the demo's report.

usage: python -m tools.screenshot
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import kinlang

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        kinlang.demo(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 470})
        page.goto(Path(folder, "cognates.html").as_uri())
        page.get_by_role("link", name="head").first.click()
        page.locator(".tree").wait_for()
        page.screenshot(path=Path(__file__).parents[1] / "docs/report.png")
