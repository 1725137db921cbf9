"""What the widget costs a site in bytes."""

import gzip
from urllib.request import urlopen

from tests.support.participant import press, sees

LOADER_BUDGET = 1024
INTERVIEW_BUDGET = 24 * 1024


def gzipped_size(url):
    with urlopen(url) as response:
        return len(gzip.compress(response.read(), mtime=0))


async def weigh(participant, page, visit):
    """The gzipped size of each thing that `page` gets from us while `visit` is awaited."""
    urls = set()
    page.on("request", lambda request: request.method == "GET" and urls.add(request.url))
    await visit
    # The browser does not tell of a worklet's request.
    urls |= {url.replace("/audio.js", "/worklet.js") for url in urls}
    return {url: gzipped_size(url) for url in urls if url.startswith(participant.server.url)}


async def rest_of_the_interview(participant, page):
    """A page load in the middle of the study `tasks`, and on to the thanks."""
    await page.goto(f"{participant.site.url}/success")
    await sees(page, "Find the returns policy.")
    await sees(page, "Recording")
    await press(page, "Done")
    await sees(page, "That’s everything.")
