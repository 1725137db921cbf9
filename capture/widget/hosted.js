// The page at /s/<handle>: a study's own link, and the companion window that the widget opens.

import { Flow } from "./flow.js";
import { arrival, attempt, digest, every, request, safely, webAddress } from "./guest.js";
import { Joining } from "./joining.js";
import { T } from "./views/dom.js";
import { hostedViews } from "./views/hosted.js";

/**
 * @typedef {object} Introduction What the widget tells the companion that it opens.
 * @property {string} code Under which the widget will ask the server for the token.
 * @property {number} consent A digest of the paragraphs that were agreed to.
 * @property {string} [participant]
 * @property {Joining["answers"]} answers
 */

/** Half the life of a code. */
const CODE_RENEWAL_MS = 5 * 60 * 1000;
const WIDEST_POPUP_PX = 480;

/** @typedef {Hosted} HostedFlow */
class Hosted extends Flow {
  joining = new HostedJoining(this);
  /** @type {Introduction | undefined} */
  introduction;
  companion = new URLSearchParams(location.search).has("companion");
  /** @type {string | undefined} Of the page that introduced the participant. */
  siteOrigin;
  #pageWasConnected = false;
  /** Stands in for the token in the site's address, and so in its logs. */
  #code = "";
  #codeAt = 0;

  async begin() {
    const { stored, joining } = this;
    Object.assign(this.views, hostedViews(this));
    await joining.prepare();
    this.#meetOpener();
    const { companion, introduction } = this;
    this.invited = arrival?.type === "navigate" && !(companion && !introduction);
    document.documentElement.lang = this.ownLanguage;
    if (this.invitation) document.title = this.invitation.title;
    every(1000, () => this.interview?.view?.page_connected || this.handOver());

    const someoneElse = this.participant && this.participant !== stored.participant;
    if (stored.token && !introduction && !someoneElse) {
      await this.follow({ ...stored, token: stored.token }, companion && !stored.stopped);
      if (!stored.stopped) return;
    }
    if (stored.ending && !this.invited) {
      this.ending = stored.ending;
      return this.show("ended");
    }
    if (!introduction) return joining.open();
    this.participant = introduction.participant;
    joining.answers = introduction.answers;
    if (introduction.consent === digest(String(this.invitation?.consent))) joining.agree();
    else this.show("consent");
  }

  /**
   * Whoever wrote the introduction gets the token, and anyone can write a link. So it counts only
   * if a script opened this window, and the browser says that it ran on one of the study's sites.
   * Otherwise this is the study's ordinary link.
   */
  #meetOpener() {
    let origin = this.stored.siteOrigin;
    if (this.companion && location.hash) {
      origin = attempt(() => new URL(document.referrer).origin);
      // A link keeps no opener, and cannot make a window narrower than a desktop's tabs go.
      const scripted = !!opener || (innerWidth <= WIDEST_POPUP_PX && !this.onPhone);
      this.companion = scripted && this.trusts(origin);
      if (!this.companion) return;
      this.introduction = attempt(() => JSON.parse(decodeURIComponent(location.hash.slice(1))));
      this.siteOrigin = origin;
    }
    if (opener && origin) this.peer = { window: opener, origin };
    this.tellPeer({ ready: true });
  }

  async startOver() {
    await this.joining.prepare();
    this.joining.open();
  }

  async dress() {
    const [texts] = await Promise.all([
      import(`./texts/hosted/${this.ownLanguage}.js`),
      super.dress(),
    ]);
    Object.assign(T, texts.default);
  }

  /** @type {Flow["keepsake"]} The page can be reloaded, and must still offer to erase. */
  keepsake(ending) {
    const kept = ending === "unknown" ? {} : { ending, receipt: this.interview?.saved.token };
    return { ...super.keepsake(ending), ...kept };
  }

  /** The code travels in the query, since a hash router would take a fragment for a route. */
  get siteLink() {
    const start = webAddress(this.invitation?.start_url);
    if (!start || !this.invitation?.has_tasks) return undefined;
    const url = new URL(start);
    const code = encodeURIComponent(this.#code);
    if (code) url.search += (url.search ? "&" : "") + "thinkaloud=" + code;
    return url.href;
  }

  /** @param {string} [wanted] A code that the site already knows. */
  async #fetchCode(wanted) {
    const body = wanted && JSON.stringify({ code: wanted });
    const token = this.interview?.saved.token;
    const { answer } = await request("interview/handover", { method: "POST", body, token });
    return answer.code;
  }

  async renewCode() {
    this.#codeAt = Date.now();
    const code = await this.#fetchCode();
    if (code) this.#code = code;
    else this.#codeAt = 0;
    this.display.refresh();
  }

  changed() {
    const connected = !!this.interview?.view?.page_connected;
    if (connected && !this.#pageWasConnected) {
      this.#codeAt = 0;
      this.introduction = undefined;
      this.#tellToken();
    }
    this.#pageWasConnected = connected;
    super.changed();
  }

  /** Makes sure that a page can join, by whichever way is open. */
  async handOver() {
    if (this.stage !== "interview") return;
    this.#tellToken();
    const { introduction } = this;
    if (introduction && (await this.#fetchCode(introduction.code))) this.introduction = undefined;
    if (this.siteLink && Date.now() - this.#codeAt > CODE_RENEWAL_MS) await this.renewCode();
  }

  /** Gives each page the token, should a redirect have lost the code, and a way to reach us. */
  #tellToken() {
    const { token, home } = this.interview?.saved ?? {};
    if (this.stage === "interview") this.tellPeer({ token, home: !home });
  }
}

class HostedJoining extends Joining {
  /** @param {HostedFlow} hosted */
  constructor(hosted) {
    super(hosted);
    this.hosted = hosted;
  }

  get opensTab() {
    return !!this.hosted.siteLink && !this.hosted.companion;
  }

  get startNote() {
    return this.opensTab ? T.opensTab : super.startNote;
  }

  /** @param {"voice" | "typing"} input */
  async enrol(input) {
    if (this.busy) return;
    const { hosted } = this;
    // Opened at once, while the click still counts, and sent on its way when there is a code.
    // After a wait there is no click, and the panel offers a link instead.
    const tab = this.opensTab && hosted.stage === "check" ? window.open() : null;
    await super.enrol(input);
    if (hosted.stage !== "interview") return tab?.close();
    if (hosted.companion) {
      history.replaceState(null, "", "?companion");
      hosted.interview?.save({ siteOrigin: hosted.siteOrigin });
      hosted.peer?.window.focus();
      return hosted.handOver();
    }
    if (hosted.siteLink) await hosted.renewCode();
    if (!tab || !hosted.siteLink) return;
    tab.opener = null;
    tab.location.replace(hosted.siteLink);
    hosted.peer = { window: tab, origin: new URL(hosted.siteLink).origin };
    await hosted.renewCode();
  }

  decline() {
    if (this.hosted.companion) {
      this.hosted.tellPeer({ declined: true });
      window.close();
    }
    super.decline();
  }
}

safely(() => {
  const handle = decodeURIComponent(location.pathname.split("/").filter(Boolean).at(-1) ?? "");
  const root = /** @type {HTMLElement} */ (document.querySelector("main"));
  return new Hosted(handle, false, root).begin();
})();
