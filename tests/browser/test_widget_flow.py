"""From invitation to thanks, in one window and in two."""

import pytest
from playwright.async_api import expect

from capture import events
from tests.support.participant import button, cut, live_microphones, mend, sees

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def with_companion(participant):
    page = await participant.open("/shop?thinkaloud=start&participant=P7")
    async with participant.context.expect_page() as opened:
        await button(page, "Agree and continue").click()
    companion = await opened.value
    await button(companion, "Start").click()
    await sees(page, "Recording")
    return page, companion


async def test_nothing_is_captured_before_consent_or_during_the_check(arrive):
    participant = await arrive("tasks", body="<button>Add</button>")
    page = await participant.open("/shop")
    await button(page, "Share your thoughts").click()
    await expect(page.get_by_role("heading", name="Tea <b>&</b> you")).to_be_focused()
    await button(page, "Add").click()
    assert await page.evaluate("tracks.length") == 0
    await button(page, "Agree and continue").click()
    await sees(page, "We can hear you.")
    await button(page, "Play a test sound").click()
    await button(page, "Cancel").click()
    assert await live_microphones(page) == 0
    assert participant.sent == []
    assert {request.method for request in participant.requests} == {"GET"}


async def test_a_talk_study_runs_on_the_hosted_page_by_typing(arrive):
    participant = await arrive("talk")
    page = await participant.begin(participant.link + "?participant=P1")
    await sees(page, "How do you make tea?")
    assert await live_microphones(page) == 0
    await page.get_by_label("Type your answer").fill("In a <i>pot</i>")
    await page.keyboard.press("Enter")
    (said,) = await participant.stored(events.ParticipantSaid)
    assert (said.text, said.typed) == ("In a <i>pot</i>", True)
    await expect(page.get_by_label("Type your answer")).to_have_value("")
    await button(page, "Skip ahead").click()
    await expect(page.get_by_role("heading", name="Thank you")).to_be_focused()
    assert participant.record.participant == "P1"
    assert participant.record.spans["intro"].ended.reason == "speak_done"
    playback = [m["state"] for m in participant.sent if m["type"] == "playback"]
    assert playback[:2] == ["started", "finished"]
    assert len(participant.context.pages) == 1

    await page.reload()
    await sees(page, "Thank you")
    await page.goto(participant.link)
    await expect(button(page, "Agree and continue")).to_be_visible()


async def test_the_link_opens_the_site_and_hands_the_interview_over(arrive):
    participant = await arrive("tasks", attributes="")
    async with participant.context.expect_page(lambda page: len(page.context.pages) > 1) as opened:
        hosted = await participant.begin(participant.link, voice=True)
    page = await opened.value
    await sees(page, "Buy the blue teapot.")
    assert page.url == f"{participant.site.url}/shop?from=mail#/aisle"
    assert await page.evaluate("opener") is None
    await sees(hosted, "Keep this window open")
    await page.goto(f"{participant.site.url}/success")
    await sees(hosted, "Find the returns policy.")
    assert [visit.how for visit in participant.events(events.Navigated)] == ["start", "load"]
    assert (await live_microphones(hosted), await page.evaluate("tracks.length")) == (1, 0)


async def test_with_a_blocked_tab_and_no_widget_the_hosted_page_is_enough(arrive):
    participant = await arrive("tasks", attributes=None)
    await participant.context.add_init_script("window.open = () => null")
    hosted = await participant.begin(participant.link)
    async with participant.context.expect_page() as opened:
        await hosted.get_by_role("link", name="Open the site").click()
    await expect(await opened.value).to_have_title("The shop")
    await button(hosted, "Done").dblclick(delay=100)
    await sees(hosted, "Find the returns policy.")
    await button(hosted, "I can’t finish").click()
    await sees(hosted, "Thank you")
    outcomes = [span.outcome for span in participant.record.spans.values()]
    assert outcomes == ["self_reported", "gave_up"]


async def test_the_companion_keeps_the_audio_through_loads_and_the_widget_can_take_over(arrive):
    participant = await arrive("spoken", attributes="")
    page, companion = await with_companion(participant)
    assert participant.record.participant == "P7"
    await companion.reload()
    await sees(companion, "Recording")
    await page.goto(f"{participant.site.url}/success")
    await sees(page, "Find the returns policy.")
    assert participant.record.spans["intro"].ended.reason == "speak_done"
    assert await page.evaluate("tracks.length") == 0

    await companion.close()
    await button(page, "Use microphone here").click()
    await sees(page, "Recording")
    assert await live_microphones(page) == 1


async def test_cancelling_in_the_companion_cancels_on_the_site(arrive):
    participant = await arrive("tasks", attributes="")
    page = await participant.open("/shop?thinkaloud=start")
    async with participant.context.expect_page() as opened:
        await button(page, "Agree and continue").click()
    await button(await opened.value, "Cancel").evaluate(
        "(cancel) => setTimeout(() => cancel.click())"
    )
    await expect(button(page, "Share your thoughts")).to_be_visible()
    assert await page.evaluate("tracks.length") == 0


@pytest.mark.parametrize("obstacle", ["blocked pop-up", "opener policy", "phone"])
async def test_without_a_companion_the_widget_owns_the_audio_across_loads(arrive, obstacle):
    policy = {"Cross-Origin-Opener-Policy": "same-origin"} if obstacle == "opener policy" else {}
    phone = obstacle == "phone"
    participant = await arrive(
        "tasks", attributes="", headers=policy, is_mobile=phone, has_touch=phone
    )
    if obstacle == "blocked pop-up":
        await participant.context.add_init_script("window.open = () => null")
    page = await participant.begin(voice=True)
    await page.goto(f"{participant.site.url}/cart")
    await sees(page, "Recording")
    assert await live_microphones(page) == 1
    await participant.until(lambda: participant.context.pages == [page])


async def test_a_new_tab_follows_the_interview_without_taking_the_audio(arrive):
    participant = await arrive("tasks")
    first = await participant.begin(voice=True)
    second = await participant.open("/help")
    await sees(second, "Recording")
    await button(second, "Pause").click()
    await sees(first, "Nothing is recorded while")
    assert (await live_microphones(first), await second.evaluate("tracks.length")) == (0, 0)


async def test_stop_turns_the_companions_microphone_off_even_with_no_connection(arrive):
    participant = await arrive("tasks", attributes="")
    page, companion = await with_companion(participant)
    await page.reload()
    await sees(page, "Recording")
    await cut(page)
    await cut(companion)
    await sees(page, "Reconnecting…")
    await button(page, "Stop").click()
    await button(page, "Stop interview").click()
    await sees(companion, "Interview stopped")
    assert await live_microphones(companion) == 0
    await companion.close()
    await page.reload()
    await expect(button(page, "Share your thoughts")).to_be_visible()
    assert participant.record.status is None
    await mend(page)
    (ended,) = await participant.stored(events.InterviewEnded)
    assert ended.status == "stopped"


async def test_someone_who_has_finished_is_not_invited_again_but_may_start_anew(arrive):
    participant = await arrive("tasks", attributes='data-open data-audio="page"')
    page = await participant.begin("/shop")
    first = participant.record.id
    await button(page, "Done").click()
    await sees(page, "Step 2 of 2")
    await button(page, "Done").click()
    await sees(page, "Thank you")
    await page.reload()
    await button(page, "Share your thoughts").click()
    assert "token" not in await page.evaluate("JSON.stringify(localStorage)")
    await button(page, "Agree and continue").click()
    await button(page, "Type instead").click()
    await sees(page, "Step 1 of 2")
    assert participant.record.id != first


async def test_a_completed_interview_sends_the_participant_on(arrive):
    participant = await arrive("panel")
    page = await participant.begin()
    await button(page, "Done").click()
    await expect(page.get_by_role("link", name="Continue")).to_be_visible()
    await page.wait_for_url("**/paid")


async def test_a_link_to_no_study_says_so_and_a_stale_token_starts_over(arrive):
    participant = await arrive("tasks")
    await sees(
        await participant.open(participant.link + "-gone"), "There is no study at this link."
    )
    page = await participant.open("/shop?thinkaloud=stale")
    await expect(button(page, "Share your thoughts")).to_be_visible()


async def test_a_failed_start_can_be_tried_again(arrive):
    participant = await arrive("tasks")
    await participant.context.route(
        "**/interviews", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1
    )
    page = await participant.open(participant.link)
    await button(page, "Agree and continue").click()
    await button(page, "Start").click()
    await sees(page, "We can’t reach the interview.")
    await button(page, "Start").click()
    await sees(page, "Recording")


async def test_the_panel_folds_away_until_the_next_step(arrive):
    participant = await arrive("tasks")
    page = await participant.begin()
    await button(page, "Minimise").click()
    await page.goto(f"{participant.site.url}/cart")
    await sees(page, "Step 1 of 2")
    await expect(button(page, "Done")).to_be_hidden()
    await page.goto(f"{participant.site.url}/success")
    await sees(page, "Find the returns policy.")


async def test_on_a_phone_the_panel_makes_way_for_the_task(arrive):
    participant = await arrive("tasks", body="<h1>Teapots</h1>", is_mobile=True, has_touch=True)
    page = await participant.begin()
    await page.get_by_text("Teapots").tap()
    await button(page, "Show the interview").tap()
    await expect(button(page, "Done")).to_be_visible()


async def test_the_sites_styles_and_modals_leave_the_widget_usable(arrive):
    body = """<dialog><button>Inside</button></dialog>
    <style nonce="site">html { pointer-events: none }</style>"""
    participant = await arrive("tasks", body=body)
    page = await participant.begin()
    await expect(page.get_by_text("Buy the blue teapot.")).to_have_css("color", "rgb(26, 29, 38)")
    await page.evaluate("document.querySelector('dialog').showModal()")
    await button(page, "Done").click()
    await sees(page, "Step 2 of 2")
    await page.evaluate("document.querySelector('dialog').remove()")
    await button(page, "Stop").press("Enter")
    await expect(button(page, "Keep going")).to_be_focused()
    await button(page, "Stop interview").click()
    await sees(page, "Interview stopped")
    assert participant.events(events.Acted) == []
