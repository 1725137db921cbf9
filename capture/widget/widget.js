// The widget on the site under study.

import { Flow } from "./flow.js";
import { API, arrival, every, on, safely, store, stripParameter } from "./guest.js";
import { PageWatcher } from "./page.js";

/** @typedef {{track(name: string): void}} PageApi */

/** How long `data-open` leaves alone someone who has finished or declined. */
const QUIET_MS = 24 * 3600 * 1000;

class SiteFlow extends Flow {
  /** @type {PageWatcher | undefined} */
  watcher;

  /**
   * @param {DOMStringMap} options
   * @param {HTMLElement} host
   * @param {HTMLElement} root
   */
  constructor(options, host, root) {
    super(String(options.study), true, root);
    this.options = options;
    this.host = host;
  }

  /** @param {string | null} parameter `start`, or a token handed over by the hosted page. */
  async begin(parameter) {
    const { stored } = this;
    this.invited = parameter === "start";
    const token = this.invited ? stored.token : parameter || stored.token;
    if (token) this.#join(token);
    await this.fetchInvitation();
    if (this.stage === "hidden") this.startOver();
  }

  startOver() {
    const { quietSince = 0, stopped } = this.stored;
    const quiet = stopped || Date.now() - quietSince < QUIET_MS;
    const open = this.invited || ("open" in this.options && !quiet);
    this.show(this.invitation ? (open ? "consent" : "launcher") : "hidden");
  }

  /** @param {import("./flow.js").Stage} stage */
  show(stage) {
    // The participant may have begun in another tab since this one loaded.
    const { token, stopped } = this.stored;
    if (stage === "consent" && token && !stopped) this.#join(token);
    else super.show(stage);
  }

  changed() {
    const { interview } = this;
    if (interview !== this.watcher?.interview || interview?.ending) {
      this.watcher?.stop();
      this.watcher =
        interview && !interview.ending ? new PageWatcher(interview, this.host) : undefined;
    }
    this.watcher?.follow();
    super.changed();
  }

  /** A page load kills the microphone, so where there are tasks a second window holds it. */
  agree() {
    const wanted = this.invitation?.has_tasks && !this.onPhone && this.options.audio !== "page";
    const address = new URL(`../s/${encodeURIComponent(this.handle)}?companion`, API);
    const popup = wanted && this.stage === "consent" && open(address, "", "width=420,height=640");
    if (!popup) {
      this.#closeCompanion();
      return super.agree();
    }
    this.peer = { window: popup, origin: API.origin };
    this.show("companion");
    const timer = every(400, () => {
      if (this.stage !== "companion") clearInterval(timer);
      // A site's opener policy also makes the window look closed.
      else if (popup.closed) this.agree();
    });
  }

  decline() {
    this.#closeCompanion();
    if (!this.stored.token) store(this.key, { quietSince: Date.now() });
    super.decline();
  }

  /**
   * @param {any} message
   * @param {NonNullable<Flow["peer"]>} sender
   */
  hearPeer(message, sender) {
    if (sender.origin !== API.origin) return;
    if (message.token) {
      this.peer = sender;
      if (message.token !== this.interview?.saved.token) this.#join(message.token, message.home);
    } else if (this.stage === "companion" && sender.window === this.peer?.window) {
      if (message.declined) this.decline();
      else this.tellPeer({ consent: this.invitation?.consent, participant: this.participant });
    }
    super.hearPeer(message, sender);
  }

  /**
   * @param {string} token
   * @param {boolean} [home]
   */
  #join(token, home) {
    const { stored } = this;
    this.follow(stored.token === token ? { ...stored, token } : { token, home });
  }

  #closeCompanion() {
    if (this.stage === "companion") this.peer?.window.close();
    this.peer = undefined;
  }
}

/**
 * Called by the loader.
 * @param {DOMStringMap} options The script tag's data attributes.
 * @param {PageApi} api
 */
export async function start(options, api) {
  if (!options.study) throw new Error("the script tag needs a data-study attribute");
  const landing = arrival?.type === "navigate" ? arrival.name : location.href;
  const parameter = new URL(landing).searchParams.get("thinkaloud");
  stripParameter("thinkaloud");

  const host = document.createElement("thinkaloud-widget");
  const root = document.createElement("div");
  const flow = new SiteFlow(options, host, root);
  api.track = (name) => void safely(() => flow.watcher?.track(name))();
  safely(() => flow.begin(parameter))();
  safely(() => mount(host, root))();
}

/**
 * @param {HTMLElement} host
 * @param {HTMLElement} root
 */
async function mount(host, root) {
  const styles = new CSSStyleSheet();
  const response = await fetch(new URL("widget/widget.css", API));
  styles.replaceSync(await response.text());
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [styles];
  root.className = "thinkaloud floating";
  root.popover = "manual";
  shadow.append(root);

  // The page's shortcuts, focus traps and click-outside handlers should not react to our panel.
  const types = "keydown keyup keypress pointerdown mousedown click input focusin focusout";
  on(host, types, (event) => event.stopPropagation());

  // A native modal makes everything outside it inert, so the widget moves in for the while.
  const dialogs = document.getElementsByTagName("dialog");
  const stayReachable = () => {
    const modal = focusedModal() ?? [...dialogs].findLast((dialog) => dialog.matches(":modal"));
    const parent = modal ?? document.documentElement;
    if (host.parentNode === parent) return;
    parent.append(host);
    root.showPopover?.();
  };
  stayReachable();
  every(300, stayReachable);
  root.querySelector("h2")?.focus();
}

/** Focus is the only trail to a modal inside a shadow root. */
function focusedModal() {
  let modal;
  for (let at = document.activeElement; at; at = at.shadowRoot?.activeElement ?? null) {
    modal = at.closest("dialog:modal") ?? modal;
  }
  return modal;
}
