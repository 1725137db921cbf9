// The page at /s/<handle>: a study's own link, and the companion window that the widget opens.

import { Flow } from "./flow.js";
import { arrival, attempt, digest, every, request, safely, webAddress } from "./guest.js";
import { Joining } from "./joining.js";
import { hostedNotes } from "./views/hosted.js";

/**
 * @typedef {object} Introduction What the widget tells the companion that it opens.
 * @property {string} code Under which the widget will ask the server for the token.
 * @property {string} origin
 * @property {number} consent A digest of the paragraphs that were agreed to.
 * @property {string} [participant]
 * @property {Joining["answers"]} answers
 */

/** Half the life of a code. */
const CODE_RENEWAL_MS = 5 * 60 * 1000;

export class HostedFlow extends Flow {
  joining = new HostedJoining(this);
  /** @type {Introduction | undefined} */
  introduction = attempt(() => JSON.parse(decodeURIComponent(location.hash.slice(1))));
  companion = new URLSearchParams(location.search).has("companion");
  #pageWasConnected = false;
  /** Stands in for the token in the site's address, and so in its logs. */
  #code = "";
  #codeAt = 0;

  async begin() {
    const { companion, stored, joining } = this;
    const introduction = companion ? this.introduction : undefined;
    const origin = introduction?.origin ?? stored.siteOrigin;
    if (window.opener && origin) this.peer = { window: window.opener, origin };
    this.tellPeer({ ready: true });
    this.invited = arrival?.type === "navigate" && !(companion && !introduction);
    await joining.prepare();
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
      await this.loadInterview();
      return this.show("ended");
    }
    if (!introduction) return joining.open();
    this.participant = introduction.participant;
    joining.answers = introduction.answers;
    if (introduction.consent === digest(String(this.invitation?.consent))) await joining.agree();
    else this.show(this.invitation ? "consent" : "unavailable");
  }

  async startOver() {
    await this.joining.prepare();
    this.joining.open();
  }

  async loadInterview() {
    const Interview = await super.loadInterview();
    const { panel } = await import("./views/panel.js");
    this.views.interview = () => panel(this, hostedNotes(this));
    return Interview;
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

  /** @param {"voice" | "typing"} input */
  async enrol(input) {
    if (this.busy) return;
    const { hosted } = this;
    // Opened at once, while the click still counts, and sent on its way when there is a code.
    const tab = this.opensTab ? window.open() : null;
    await super.enrol(input);
    if (hosted.stage !== "interview") return tab?.close();
    if (hosted.companion) {
      history.replaceState(null, "", "?companion");
      hosted.interview?.save({ siteOrigin: hosted.introduction?.origin });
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
  return new HostedFlow(handle, false, root).begin();
})();
