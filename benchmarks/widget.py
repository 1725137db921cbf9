"""What the widget costs a site: gzipped bytes, and its longest task on a huge page."""

import asyncio
import json
import sys
import tempfile
from collections import defaultdict
from contextlib import asynccontextmanager, closing
from pathlib import Path

from capture import events
from studies.script import Script
from tests.support import weighing
from tests.support.app import running
from tests.support.browser import chromium
from tests.support.heavy_page import HEAVY_PAGE
from tests.support.participant import Participant, button, press, sees
from tests.support.site import Site
from thinkaloud.store import Store

TASK_BUDGET_MS = 50
WATCHED_S = 30
TASKS = [
    {"id": "buy", "mode": "observe", "instruction": "Buy it.", "advance_when": "url:/success"},
    {"id": "return", "mode": "observe", "instruction": "Find the returns policy."},
]
HIGHLIGHT = {"host_actions_on_enter": [{"type": "highlight", "selector": "body"}]}
STUDIES = {
    "plain": {"segments": TASKS},
    "extras": {"segments": [TASKS[0], TASKS[1] | HIGHLIGHT], "study": {"record_screen": True}},
}
IN_THE_PAGE = 'data-audio="page"'


@asynccontextmanager
async def visiting(browser, server, site, study, attributes, body=""):
    site.show(study, body, attributes, {})
    async with await browser.new_context(permissions=["microphone"]) as context:
        yield Participant(context, server, site, study)


async def later_page(participant, with_companion):
    if with_companion:
        page, _ = await participant.with_companion()
    else:
        page = await participant.begin(voice=True)
    return await weighing.weigh(
        participant, page, weighing.rest_of_the_interview(participant, page)
    )


async def first_page(participant):
    page = await participant.open("about:blank")

    async def invited():
        await page.goto(participant.site.url)
        await sees(page, "Share your thoughts")

    async def joined():
        await press(page, "Share your thoughts")
        await press(await participant.window_opened_by(button(page, "Agree and continue")), "Start")
        await sees(page, "Recording")

    before = await weighing.weigh(participant, page, invited())
    return before, before | await weighing.weigh(participant, page, joined())


def in_largest_language(sizes):
    """Only the file of words differs between languages."""
    (english,) = (url for url in sizes if url.endswith("/texts/en.js"))
    others = [english.replace("/en.js", f"/{name}.js") for name in ("es", "fr", "de", "ja")]
    return sum(sizes.values()) - sizes[english] + max(map(weighing.gzipped_size, others))


async def report_sizes(browser, server, site):
    print(f"Gzipped bytes; the budget in an interview is {weighing.INTERVIEW_BUDGET}")
    loader = weighing.gzipped_size(f"{server.url}/v1/widget.js")
    print(f"  the loader: {loader} (budget {weighing.LOADER_BUDGET})")
    fits = loader <= weighing.LOADER_BUDGET
    for name, study, attributes in (
        ("a page in an interview, with a companion (the default)", "plain", ""),
        ("a page that owns the audio", "plain", IN_THE_PAGE),
        ("with a companion, screen recording and host actions", "extras", ""),
        ("a page that owns the audio and screen, with host actions", "extras", IN_THE_PAGE),
    ):
        async with visiting(browser, server, site, study, attributes) as participant:
            sizes = await later_page(participant, with_companion=not attributes)
        largest = in_largest_language(sizes)
        print(f"  {name}: {sum(sizes.values())} in English, {largest} in the largest language")
        fits &= study == "extras" or largest <= weighing.INTERVIEW_BUDGET
    async with visiting(browser, server, site, "plain", "") as participant:
        launcher, joined = await first_page(participant)
    print(f"  a visitor who sees only the launcher: {sum(launcher.values())}")
    print(f"  the page on which they join, from launcher to interview: {sum(joined.values())}")
    return fits


def our_tasks(trace, server_url):
    """For each main-thread task that ran our code, the wall and CPU milliseconds of our calls
    and of the promise callbacks after them, with any layout that those forced."""
    main_threads = {
        (event["pid"], event["tid"])
        for event in trace["traceEvents"]
        if event["name"] == "thread_name" and event["args"]["name"] == "CrRendererMain"
    }
    spans = [e for e in trace["traceEvents"] if "dur" in e and (e["pid"], e["tid"]) in main_threads]
    spans.sort(key=lambda span: (span["pid"], span["tid"], span["ts"], -span["dur"]))
    costs, task, ours, counted_until = defaultdict(lambda: [0, 0]), None, False, 0
    for span in spans:
        if span["name"] == "RunTask":
            task, ours, counted_until = (span["pid"], span["tid"], span["ts"]), False, 0
        elif span["name"] == "FunctionCall":
            ours = span["args"].get("data", {}).get("url", "").startswith(server_url)
        if (
            ours
            and span["name"] in ("FunctionCall", "RunMicrotasks")
            and span["ts"] >= counted_until
        ):
            counted_until = span["ts"] + span["dur"]
            costs[task][0] += span["dur"] / 1000
            costs[task][1] += span.get("tdur", span["dur"]) / 1000
    return list(costs.values())


async def report_tasks(browser, server, site):
    async with visiting(browser, server, site, "plain", IN_THE_PAGE, HEAVY_PAGE) as participant:
        page = await participant.begin(voice=True)
        spot = await button(page, "Export").bounding_box()
        categories = ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8.execute"]
        await browser.start_tracing(page=page, categories=categories)
        await page.evaluate("keepChanging()")
        clock = asyncio.get_running_loop().time
        until = clock() + WATCHED_S
        while clock() < until:
            await page.mouse.click(spot["x"] + 5, spot["y"] + 5)
            await asyncio.sleep(2)
        elements = await page.evaluate("document.querySelectorAll('*').length")
        tasks = our_tasks(json.loads(await browser.stop_tracing()), server.url)
        outlines, clicks = (len(participant.events(e)) for e in (events.PageOutlined, events.Acted))
    wall_ms, cpu_ms = (max(column) for column in zip(*tasks, strict=True))
    print(
        f"On {elements} elements, rebuilt for {WATCHED_S} s: {outlines} outlines, {clicks} clicks"
    )
    print(f"  longest of our {len(tasks)} tasks: {wall_ms:.1f} ms (budget {TASK_BUDGET_MS})")
    print(f"  the most CPU time in one: {cpu_ms:.1f} ms; in all: {sum(c for _, c in tasks):.0f} ms")
    return wall_ms <= TASK_BUDGET_MS


async def measure(server, site):
    async with chromium() as browser:
        return all([await report(browser, server, site) for report in (report_sizes, report_tasks)])


def main():
    with tempfile.TemporaryDirectory() as data, Site() as site:
        with closing(Store.open(Path(data))) as store:
            for handle, script in STUDIES.items():
                study = {"handle": handle, "start_url": site.url, **script.get("study", {})}
                store.studies.save(Script.model_validate(script | {"study": study}))
        with running("serve", data=data) as server:
            site.server_url = server.url
            if not asyncio.run(measure(server, site)):
                sys.exit("The widget is over a budget.")


if __name__ == "__main__":
    main()
