#!/usr/bin/env python3
"""Times how long Chromium takes to show a report. Exits with 1 if it takes over two seconds."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FLAGS = ("--headless --disable-gpu --no-first-run --disable-background-networking "
         "--disable-component-update --disable-sync --window-size=1600,1000").split()


def seconds_to_draw(address: str) -> float:
    """The time from starting the browser until it has saved a screenshot of the page."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [shutil.which("chromium") or "chromium-browser", *FLAGS,
                   *(["--no-sandbox"] if os.geteuid() == 0 else []),
                   f"--user-data-dir={scratch}", f"--screenshot={scratch}/page.png", address]
        start = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        return time.monotonic() - start


def main() -> int:
    usual = Path(__file__).parent.parent / "reports/index.html"
    page = Path(sys.argv[1]) if len(sys.argv) > 1 else usual
    blank, report = (statistics.median(seconds_to_draw(address) for _ in range(5))
                     for address in ("about:blank", page.resolve(strict=True).as_uri()))
    print(f"{report:.2f} s, of which starting the browser takes {blank:.2f} s; target 2")
    return int(report > 2)


if __name__ == "__main__":
    sys.exit(main())
