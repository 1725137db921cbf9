"""A real Chromium, with the autoplay, pop-up and caching rules that participants have."""

from simulation.chromium import NoBrowserError, find_chromium, launched

__all__ = ["INSECURE_HOST", "NoBrowserError", "chromium", "find_chromium"]

INSECURE_HOST = "shop.test"
"""Leads to loopback, but is not trusted as localhost is."""


def chromium(microphone=None, *, back_forward_cache=False):
    """`async with chromium() as browser:`

    The microphone beeps, or plays the WAV file at the given absolute path once each time that it
    is opened. A context made with `permissions=["microphone"]` may use it; any other is refused.
    Playwright loses its hold on a page that comes out of the back-forward cache, so that is off
    unless asked for.
    """
    arguments = [
        "--use-fake-device-for-media-stream",
        "--deny-permission-prompts",
        f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
    ]
    if microphone:
        arguments.append(f"--use-file-for-fake-audio-capture={microphone}%noloop")
    unwanted = ["--disable-popup-blocking"] + ["--disable-back-forward-cache"] * back_forward_cache
    return launched(args=arguments, ignore_default_args=unwanted)
