"""What the browser tests do to a page."""

import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

EXAMPLES = Path(__file__).parents[3] / "examples"
SCRIPT = "<script>alert(1)</script>"
HEADER = "bridge_id,pier_id,width_ft,velocity_fps,depth_ft\n"


def download(link):
    """What a link saves. It is not clicked, since Firefox would save it among the user's own downloads."""
    assert link.get_attribute("download") is not None
    return httpx.get(link.evaluate("link => link.href"), trust_env=False).raise_for_status().content


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def printed(page):
    """The text of each printed page."""
    if page.context.browser.browser_type.name != "chromium" or not shutil.which("pdftotext"):
        pytest.skip("reading a print needs Chromium and pdftotext")
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=page.pdf(), capture_output=True, check=True
    )
    return [" ".join(sheet.split()) for sheet in text.stdout.decode().split("\f")[:-1]]


def drop(page, files):
    """Drop files, given as their names and contents, on the page."""
    contents = [
        [name, list(body.encode() if isinstance(body, str) else body)] for name, body in files.items()
    ]
    page.evaluate(
        """files => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        contents,
    )


def made_with(page, words):
    """Wait for the results of a run with just these files and options."""
    expect(page.locator("#made-with")).to_contain_text(f"from {words}.")
