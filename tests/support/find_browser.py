"""Run by `make test`: finds Chromium, or has Playwright install one, or says what to install."""

import subprocess
import sys

from playwright.sync_api import sync_playwright

from simulation.chromium import NoBrowserError, find_chromium


def find():
    with sync_playwright() as playwright:
        return find_chromium(playwright)


def main():
    try:
        return find()
    except NoBrowserError:
        print("Installing Playwright's Chromium for the browser tests.", flush=True)
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
        return find()


if __name__ == "__main__":
    try:
        print(f"Browser tests will use {main()}")
    except NoBrowserError as error:
        sys.exit(str(error))
