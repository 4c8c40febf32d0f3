#!/usr/bin/env python3
"""Opens a report with hostile cells in Chromium, and checks that they are shown as text."""

from __future__ import annotations

import csv
import os
import shutil
import subprocess
import tempfile
from html.parser import HTMLParser
from pathlib import Path

HOSTILE = [
    "<script>document.title='ran'</script>",
    "<img src=x onerror=\"document.title='ran'\">",
    "</td></table><a href=javascript:alert(1)>link",
    "<!-- &amp; ]]></title></svg>",
]
OUR_TAGS = "html head meta title style body h1 h2 pre p div table tbody tr th td del ins br svg g path text circle"


class Page(HTMLParser):
    """The tags and the text of a document."""

    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


def rendered(page: Path) -> Page:
    chromium = shutil.which("chromium") or "chromium-browser"
    quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [chromium, "--headless", "--disable-gpu", f"--user-data-dir={page.parent / 'profile'}", *quiet, *as_root]
    dump = subprocess.run([*command, "--dump-dom", page.as_uri()], capture_output=True, check=True, timeout=120)
    document = Page()
    document.feed(dump.stdout.decode())
    return document


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        table, page = Path(scratch, "table.csv"), Path(scratch, "report.html")
        with table.open("w", newline="") as file:
            sound = [[f"sound row {number**3}"] * 2 for number in range(30)]
            wrong = [[cell, f"{cell[:9]}{slip}{cell[9:]}"] for cell, slip in zip(HOSTILE, "!?%~", strict=True)]
            csv.writer(file).writerows([["<i>in", "</title><b>out"], *sound, *wrong, [HOSTILE[0], ""]])
        noisyn = os.environ.get("NOISYN", "noisyn")
        subprocess.run([noisyn, "learn", table, "--report", page], stdout=subprocess.DEVNULL, check=True)
        document = rendered(page)
    assert {"del", "circle"} <= document.tags <= set(OUR_TAGS.split()), document.tags
    assert "Wrong rows (4)" in document.text and "The rule for </title><b>out" in document.text, document.text
    assert all(cell in document.text for row in wrong for cell in row), document.text


if __name__ == "__main__":
    main()
