// From invitation to interview: the screener, consent and the sound check.

import { after, request, store, warn, webAddress } from "./guest.js";
import { T } from "./views/dom.js";
import { joiningViews } from "./views/joining.js";

/**
 * @typedef {"launcher" | "screener" | "screenedOut" | "consent" | "companion" | "check"
 *   | "declined" | "closed" | "unavailable"} Stage
 */

export const DAY_MS = 24 * 3600 * 1000;
const REDIRECT_DELAY_MS = 5000;

export class Joining {
  /** @type {Record<string, string | number | string[]>} */
  answers = {};
  /** @type {string[]} The paragraphs that the participant agreed to. */
  consent = [];
  /** @type {string | undefined} Why the last request failed, in the participant's words. */
  failure;
  /** @type {string | undefined} Where someone who did not qualify goes. */
  redirect;
  busy = false;

  /** @param {import("./flow.js").Flow} flow */
  constructor(flow) {
    this.flow = flow;
    Object.assign(flow.views, joiningViews(this));
  }

  get participant() {
    return this.flow.participant;
  }

  /** So that reloading is not a way to try other answers. */
  get screenedOut() {
    const { screenedOut, quietSince = 0 } = this.flow.stored;
    return screenedOut === (this.participant ?? "") && Date.now() - quietSince < DAY_MS;
  }

  /** Whether starting opens the site in a tab of its own. */
  get opensTab() {
    return false;
  }

  /** Fetches the study, and the words for its language. */
  async prepare() {
    const { flow } = this;
    const refusal = await flow.fetchInvitation();
    const [texts] = await Promise.all([
      import(`./texts/joining/${flow.ownLanguage}.js`),
      flow.dress(),
    ]);
    Object.assign(T, texts.default);
    this.failure = refusal && explain(refusal.code);
  }

  /** Shows the first thing that a participant has to deal with. */
  open() {
    const { flow } = this;
    if (!flow.invitation) flow.show("unavailable");
    else if (!flow.invitation.accepting) flow.show("closed");
    else if (this.screenedOut) flow.show("screenedOut");
    else flow.show(flow.invitation.screener.length ? "screener" : "consent");
  }

  /** @param {Joining["answers"]} answers */
  async answer(answers) {
    this.answers = answers;
    const verdict = await this.#post("/screening", { answers });
    if (verdict?.qualified) this.flow.show("consent");
    else if (verdict) this.#screenOut(verdict.redirect);
  }

  async agree() {
    this.consent = this.flow.invitation?.consent ?? [];
    await this.check();
  }

  async check() {
    const { flow } = this;
    const [{ microphone }] = await Promise.all([flow.loadAudio(), flow.loadInterview()]);
    microphone.open();
    flow.show("check");
  }

  decline() {
    this.failure = undefined;
    this.flow.audio?.releaseAudio();
    this.flow.show("declined");
  }

  /** @param {"voice" | "typing"} input */
  async enrol(input) {
    const { flow, consent, participant, answers } = this;
    // This click is what entitles us to play sound later.
    flow.audio?.wake().catch(warn);
    const enrolled = await this.#post("/interviews", { consent, participant, answers });
    if (!enrolled) return;
    const home = !flow.companion;
    this.busy = true;
    await flow.follow({ token: enrolled.token, input, participant, home }, true);
    this.busy = false;
  }

  /**
   * Resolves to the answer, or else shows what went wrong.
   * @param {string} path
   * @param {object} body
   */
  async #post(path, body) {
    if (this.busy) return;
    this.busy = true;
    const { flow } = this;
    const options = { method: "POST", body: JSON.stringify(body) };
    const { ok, answer } = await request(flow.path + path, options);
    // Consent to an older text does not count, nor do answers to an older screener.
    const outdated = answer.code === "consent_changed" || answer.code === "bad_answer";
    if (outdated) await this.prepare();
    this.busy = false;
    this.failure = undefined;
    if (ok) return answer;

    if (answer.message) warn(answer.message);
    if (answer.code === "not_qualified") return this.#screenOut();
    if (answer.code === "study_full" || answer.code === "study_closed") return flow.show("closed");
    this.failure = outdated ? T.changed : explain(answer.code);
    if (outdated) this.open();
    else flow.changed();
  }

  /** @param {string | null} [address] */
  #screenOut(address) {
    const { flow } = this;
    const redirect = (this.redirect = webAddress(address));
    store(flow.key, { screenedOut: this.participant ?? "", quietSince: Date.now() });
    flow.show("screenedOut");
    if (redirect) {
      after(REDIRECT_DELAY_MS, () => flow.stage === "screenedOut" && location.assign(redirect));
    }
  }
}

/** @type {(code: string | undefined) => string} */
const explain = (code) => (code === "unknown_study" ? T.noStudy : T.unreachable);
