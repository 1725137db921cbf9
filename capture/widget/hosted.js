// The page at /s/<handle>: a study's own link, and the companion window that the widget opens.

import { Flow, webAddress } from "./flow.js";
import { after, arrival, every, safely, stripParameter } from "./guest.js";

/** How long a companion waits to hear of the consent before it asks for that itself. */
const HANDSHAKE_LIMIT_MS = 3000;

class HostedFlow extends Flow {
  #pageWasConnected = false;

  async begin() {
    const companion = new URLSearchParams(location.search).has("companion");
    // A site's opener policy has cut the link. The widget carries on without us.
    if (companion && !window.opener) window.close();
    this.invited = arrival?.type === "navigate";
    await this.fetchInvitation();
    if (this.invitation) document.title = this.invitation.title;
    every(1000, () => this.interview?.view?.page_connected || this.#handOver());

    const { stored } = this;
    const someoneElse = this.participant && this.participant !== stored.participant;
    if (stored.token && !companion && !someoneElse) {
      if (window.opener && stored.siteOrigin) {
        this.peer = { window: window.opener, origin: stored.siteOrigin };
      }
      this.follow({ ...stored, token: stored.token });
      if (!stored.stopped) return;
    }
    if (stored.ending && !this.invited) {
      this.ending = stored.ending;
      return this.show("ended");
    }
    if (!companion || !this.invitation) return this.startOver();
    window.opener?.postMessage(JSON.stringify({ thinkaloud: this.handle, ready: true }), "*");
    after(HANDSHAKE_LIMIT_MS, () => this.stage === "hidden" && this.startOver());
  }

  /** The token travels in the query, since a hash router would take a fragment for a route. */
  get siteLink() {
    const start = webAddress(this.invitation?.start_url);
    if (!start || !this.invitation?.has_tasks) return undefined;
    const url = new URL(start);
    const token = encodeURIComponent(this.interview?.saved.token ?? "");
    url.search += (url.search ? "&" : "") + "thinkaloud=" + token;
    return url.href;
  }

  /**
   * @param {any} message
   * @param {NonNullable<Flow["peer"]>} sender
   */
  hearPeer(message, sender) {
    if (message.consent && sender.window === window.opener && !this.interview) {
      this.peer = sender;
      this.companion = true;
      this.consent = message.consent;
      this.participant = message.participant;
      this.show("check");
    }
    super.hearPeer(message, sender);
  }

  /** @param {"voice" | "typing"} input */
  async enrol(input) {
    if (this.enrolling) return;
    // Opened at once, while the click still counts, and sent on its way when there is a token.
    const tab = this.siteLink && !this.companion ? window.open() : null;
    await super.enrol(input);
    const { interview, siteLink } = this;
    if (!interview || this.stage !== "interview") return tab?.close();
    stripParameter("companion");
    if (this.companion) {
      interview.save({ siteOrigin: this.peer?.origin });
      this.#handOver();
      this.peer?.window.focus();
    } else if (tab && siteLink) {
      tab.opener = null;
      tab.location.replace(siteLink);
      this.peer = { window: tab, origin: new URL(siteLink).origin };
    }
  }

  decline() {
    if (this.companion) {
      this.tellPeer({ declined: true });
      window.close();
    }
    super.decline();
  }

  changed() {
    const connected = !!this.interview?.view?.page_connected;
    if (connected && !this.#pageWasConnected) this.#handOver();
    this.#pageWasConnected = connected;
    super.changed();
  }

  /** Gives each page the token, should a redirect have lost it, and a way to reach us. */
  #handOver() {
    if (this.stage !== "interview" || !this.interview) return;
    const { token, home } = this.interview.saved;
    this.tellPeer({ token, home: !home });
  }
}

safely(() => {
  const handle = decodeURIComponent(location.pathname.split("/").filter(Boolean).at(-1) ?? "");
  const root = /** @type {HTMLElement} */ (document.querySelector("main"));
  return new HostedFlow(handle, false, root).begin();
})();
