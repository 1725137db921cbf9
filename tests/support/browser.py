"""A real Chromium, with the autoplay and pop-up rules that participants have."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Google\Chrome\Application\chrome.exe",
)


class NoBrowserError(RuntimeError):
    pass


def find_chromium(playwright):
    if named := os.environ.get("THINKALOUD_BROWSER"):
        if found := shutil.which(named):
            return found
        raise NoBrowserError(f"THINKALOUD_BROWSER is {named!r}, which is not a program.")
    candidates = (*map(shutil.which, COMMANDS), *PLACES, playwright.chromium.executable_path)
    for candidate in candidates:
        if candidate and Path(candidate).is_file():
            return candidate
    raise NoBrowserError(
        "No Chromium or Chrome was found. Install one (`sudo apt install chromium`, or "
        "`.venv/bin/playwright install chromium`), or name yours in THINKALOUD_BROWSER."
    )


@asynccontextmanager
async def chromium(microphone=None):
    """`async with chromium() as browser:`

    The microphone beeps, or plays the WAV file at the given absolute path once each time that it
    is opened. A context made with `permissions=["microphone"]` may use it; any other is refused.
    """
    arguments = ["--use-fake-device-for-media-stream", "--deny-permission-prompts"]
    if microphone:
        arguments.append(f"--use-file-for-fake-audio-capture={microphone}%noloop")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=find_chromium(playwright),
            args=arguments,
            ignore_default_args=["--disable-popup-blocking"],
        )
        try:
            yield browser
        finally:
            await browser.close()
