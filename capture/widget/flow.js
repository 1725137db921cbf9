// The way from invitation to thanks, shared by the widget and the hosted page.

import { Microphone, releaseAudio, wake } from "./audio.js";
import { API, after, attempt, load, on, store, warn } from "./guest.js";
import { Interview } from "./interview.js";
import { Screen } from "./views.js";

/**
 * @typedef {import("./interview.js").Saved} Saved
 * @typedef {import("./interview.js").Ending} Ending
 * @typedef {{title: string, language: string, consent: string[], has_tasks: boolean,
 *   start_url: string | null}} Invitation
 * @typedef {"hidden" | "launcher" | "consent" | "companion" | "check" | "interview" | "ended"
 *   | "declined" | "unavailable"} Stage
 */

const REDIRECT_DELAY_MS = 5000;

/** @type {(url: string | null | undefined) => string | undefined} */
export const webAddress = (url) => (url && /^https?:/i.test(url) ? url : undefined);

export class Flow {
  /** @type {Stage} */
  stage = "hidden";
  /** @type {Invitation | undefined} */
  invitation;
  /** @type {Interview | undefined} */
  interview;
  /** @type {Ending} */
  ending = "completed";
  /** @type {string[]} The paragraphs that the participant agreed to. */
  consent = [];
  /** @type {{window: Window, origin: string} | undefined} The interview's other window. */
  peer;
  /** @type {string | undefined} Why the last request failed, as the server put it. */
  refusal;
  failed = false;
  onPhone = matchMedia("(pointer: coarse)").matches;
  enrolling = false;
  /** This is the small window that the widget opened. */
  companion = false;
  /** The participant came by a link that asks for a new interview. */
  invited = false;
  participant = new URLSearchParams(location.search).get("participant")?.slice(0, 100);
  microphone = new Microphone(() => {
    this.interview?.announce();
    this.screen.refresh();
  });

  /**
   * @param {string} handle
   * @param {boolean} onSite
   * @param {HTMLElement} root
   */
  constructor(handle, onSite, root) {
    this.handle = handle;
    this.onSite = onSite;
    this.key = `thinkaloud:${onSite ? "site" : "hosted"}:${handle}`;
    this.screen = new Screen(this, root);
    on(window, "message", ({ data, origin, source }) => {
      const message = typeof data === "string" && attempt(() => JSON.parse(data));
      if (message?.thinkaloud === handle) this.hearPeer(message, { window: source, origin });
    });
  }

  /** @returns {Partial<Saved> & {quietSince?: number, ending?: Ending}} */
  get stored() {
    return load(this.key) ?? {};
  }

  /** Where to send the participant now that they have finished. */
  get redirect() {
    return this.interview?.saved.home ? webAddress(this.interview.view?.redirect) : undefined;
  }

  /** @returns {string | undefined} The address that opens the site with the interview on it. */
  get siteLink() {
    return undefined;
  }

  /** @param {Stage} stage */
  show(stage) {
    this.stage = stage;
    if (stage === "check") this.microphone.open();
    else if (stage !== "interview") this.microphone.close();
    this.changed();
  }

  changed() {
    this.screen.refresh();
  }

  async fetchInvitation() {
    this.invitation = (await this.#request("")) ?? this.invitation;
    this.changed();
  }

  agree() {
    this.consent = this.invitation?.consent ?? [];
    this.show("check");
  }

  decline() {
    releaseAudio();
    this.show("declined");
  }

  /** @param {"voice" | "typing"} input */
  async enrol(input) {
    if (this.enrolling) return;
    this.enrolling = true;
    // This click is what entitles us to play sound later.
    wake().catch(warn);
    const { consent, participant } = this;
    const answer = await this.#request("/interviews", JSON.stringify({ consent, participant }));
    this.enrolling = false;
    if (answer) {
      const talkOnly = !this.invitation?.has_tasks;
      const home = !this.companion;
      return this.follow({ token: answer.token, input, participant, talkOnly, home }, true);
    }
    const refusal = this.refusal;
    await this.fetchInvitation();
    Object.assign(this, { refusal, failed: true });
    // Consent to an older text does not count.
    this.show(String(this.invitation?.consent) === String(consent) ? "check" : "consent");
  }

  /**
   * @param {Saved} saved
   * @param {boolean} [owner]
   */
  follow(saved, owner = false) {
    if (this.interview && !this.interview.ending) this.interview.dismiss();
    store(this.key, saved);
    this.interview = new Interview(this, saved, owner);
    if (!saved.stopped) this.stage = "interview";
    this.interview.begin();
  }

  /**
   * @param {Ending | "unknown"} ending
   * @param {boolean} earlier
   */
  ended(ending, earlier) {
    if (ending === "unknown" || (earlier && this.invited)) return this.startOver();
    this.invited = false;
    this.ending = ending;
    this.show("ended");
    const { redirect } = this;
    if (redirect)
      after(REDIRECT_DELAY_MS, () => this.stage === "ended" && location.assign(redirect));
  }

  /** Shows whatever comes first when no interview is running. */
  startOver() {
    this.show(this.invitation ? "consent" : this.failed ? "unavailable" : "hidden");
  }

  /** @param {object} message Sent as text, which is what pages' own listeners expect. */
  tellPeer(message) {
    const text = JSON.stringify({ thinkaloud: this.handle, ...message });
    this.peer?.window.postMessage(text, this.peer.origin);
  }

  /**
   * Pause and Stop must reach the window with the microphone even when the server cannot.
   * @param {any} message
   * @param {NonNullable<Flow["peer"]>} sender
   */
  hearPeer({ command }, sender) {
    if (sender.window !== this.peer?.window) return;
    if (command === "stop") this.interview?.stop();
    if (command === "pause") this.interview?.pause(true);
  }

  /**
   * A string body goes as text/plain, which needs no preflight.
   * @param {string} path
   * @param {string} [body]
   */
  async #request(path, body) {
    const address = new URL("studies/" + encodeURIComponent(this.handle) + path, API);
    this.refusal = undefined;
    try {
      const method = body ? "POST" : "GET";
      const response = await fetch(address, { method, body, credentials: "omit" });
      const answer = await response.json();
      this.failed = !response.ok;
      if (response.ok) return answer;
      warn((this.refusal = answer.message));
    } catch (error) {
      this.failed = true;
      warn(error);
    }
  }
}
