"""Opens a page in a headless Chromium that can reach no host."""

import json
import os
import re
import signal
import subprocess

from tests.commands import require_program, wait_for

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
    "--enable-logging=stderr",
)
REPORT = "<script>report = value => console.log(`<<${JSON.stringify(value)}>>`)</script>"


def report_of(html, folder):
    """What a page in `folder` passes to `report`, however long after loading it does so."""
    page, log = folder / "probe.html", folder / "chromium.log"
    page.write_text(REPORT + html)
    command = [require_program("chromium"), *FLAGS, f"--user-data-dir={folder / 'profile'}"]
    command += ["--no-sandbox"] * (os.geteuid() == 0) + [page.as_uri()]

    def reported():
        return re.search(rb'"<<(.*)>>", source', log.read_bytes())

    with log.open("wb") as file:
        browser = subprocess.Popen(command, stdout=file, stderr=file, process_group=0)
    try:
        wait_for(reported, browser)
    finally:
        os.killpg(browser.pid, signal.SIGKILL)
        browser.wait()
    return json.loads(reported()[1])
