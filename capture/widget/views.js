// What the participant sees. Each stage is built once; the parts given as functions stay current.
// Text is only ever set as text.

import { chime } from "./audio.js";
import { digest, on } from "./guest.js";
import { TEXTS as T } from "./texts.js";

/**
 * @typedef {import("./flow.js").Flow} Flow
 * @typedef {import("./interview.js").Interview} Interview
 * @typedef {string | (() => string | null | undefined)} Words
 * @typedef {Node | Words | false | undefined} Child
 */

const MAX_TYPED_CHARS = 4000;
const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3";
const TICK = "m5 13 4 4L19 7";
const CHEVRON = "m6 9 6 6 6-6";

/** @type {(() => void)[]} Those of the stage on show. A window has only one. */
let bindings = [];

export class Screen {
  /** @type {unknown[]} */
  #built = [];

  /**
   * @param {Flow} flow
   * @param {HTMLElement} root
   */
  constructor(flow, root) {
    this.flow = flow;
    this.root = root;
    // A bubbling listener runs after the button's own, whose effects it then shows.
    on(root, "click input keydown", () => this.refresh());
  }

  refresh() {
    const { flow, root } = this;
    const [stage, interview] = this.#built;
    if (stage !== flow.stage || interview !== flow.interview) {
      this.#built = [flow.stage, flow.interview];
      const hadFocus = root.matches(":focus-within") || !flow.onSite;
      bindings = [];
      root.replaceChildren(...[STAGES[flow.stage](flow) ?? []].flat());
      for (const update of bindings) update();
      if (hadFocus) takeFocus(root);
    }
    const focused = root.querySelector(":focus");
    for (const update of bindings) update();
    // The control that was just used may have gone, and the keyboard would be left nowhere.
    if (focused?.closest("[hidden]")) takeFocus(root);
  }
}

/** @param {Element} root */
function takeFocus(root) {
  const found = root.querySelectorAll("[tabindex='-1'],.notice button,.launcher");
  /** @type {HTMLElement[]} */ ([...found])
    .find((element) => !element.closest("[hidden]"))
    ?.focus();
}

/**
 * @template Value
 * @param {Value | (() => Value)} source
 * @param {(value: Value) => unknown} apply
 */
function bind(source, apply) {
  if (!(source instanceof Function)) return void apply(source);
  /** @type {unknown} */
  let shown = bind;
  bindings.push(() => {
    const value = source();
    if (value !== shown) apply(value);
    shown = value;
  });
}

/**
 * @param {string} name A tag and its classes, as in `p.note`.
 * @param {Record<string, unknown>} properties
 * @param {Child[]} children
 */
function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, source] of Object.entries(properties)) {
    bind(source, (value) => Object.assign(element, { [key]: value }));
  }
  for (const child of children) {
    if (child instanceof Node) element.append(child);
    else if (child) {
      const text = element.appendChild(new Text());
      bind(child, (words) => (text.data = words ?? ""));
    }
  }
  return element;
}

/** @type {(name: string, ...children: Child[]) => HTMLElement} */
const box = (name, ...children) => h(name, {}, ...children);

/** @type {(condition: () => unknown, element: HTMLElement) => HTMLElement} */
function when(condition, element) {
  bind(
    () => !condition(),
    (hidden) => (element.hidden = hidden),
  );
  return element;
}

/** @type {(look: string, label: Child, action: () => unknown, properties?: {}) => HTMLElement} */
function button(look, label, action, properties) {
  const element = h("button." + look, { type: "button", ...properties }, label);
  // The second half of a double click would land on whatever the first half brought up.
  on(element, "click", ({ detail }) => detail < 2 && action());
  return element;
}

/** @param {string} outline */
function icon(outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

/** @type {(name: string, flow: Flow) => HTMLElement} */
function meter(name, { microphone }) {
  const element = box(name);
  bind(
    () => microphone.level.toFixed(1),
    (level) => element.style.setProperty("--level", level),
  );
  return element;
}

/** @type {(condition: () => unknown, words: Words, ...actions: Child[]) => HTMLElement} */
const notice = (condition, words, ...actions) =>
  when(condition, box("div.notice", h("p", { role: "alert" }, words), box("div.row", ...actions)));

/** @type {(flow: Flow, words: Words) => HTMLElement} */
const heading = (flow, words) => h(flow.onSite ? "h2" : "h1", { tabIndex: -1 }, words);

/** @type {(...children: Child[]) => HTMLElement} */
const card = (...children) => h("section.card", { ariaLabel: T.region, lang: "en" }, ...children);

/** @type {(flow: Flow) => Record<string, unknown>} For what the study says, in its language. */
const spoken = (flow) => ({ lang: () => flow.invitation?.language ?? "", dir: "auto" });

/** @type {(flow: Flow) => HTMLElement} */
const failure = (flow) =>
  notice(
    () => flow.failed,
    () => flow.refusal ?? T.unreachable,
  );

/** @param {Flow} flow */
function launcher(flow) {
  const element = button("primary.launcher", T.launch, () => flow.show("consent"));
  element.prepend(icon(MICROPHONE));
  return element;
}

/** @param {Flow} flow */
function consent(flow) {
  const { title = "", consent = [] } = flow.invitation ?? {};
  return card(
    box("p.eyebrow", T.beforeWeBegin),
    heading(flow, title),
    h("div.prose", { ...spoken(flow), tabIndex: 0 }, ...consent.map((text) => box("p", text))),
    failure(flow),
    box(
      "div.row",
      button("primary", T.agree, () => flow.agree()),
      button("plain", T.decline, () => flow.decline()),
    ),
  );
}

/** @param {Flow} flow */
const companion = (flow) =>
  card(
    heading(flow, T.companionTitle),
    box("p.soft", T.companion),
    box(
      "div.row",
      button("plain", T.stayHere, () => flow.agree()),
      button("quiet", T.cancel, () => flow.decline()),
    ),
  );

/** @param {Flow} flow */
function check(flow) {
  const { microphone } = flow;
  const progress = () => (!microphone.track ? T.allow : microphone.heard ? T.heard : T.sayHello);
  return card(
    heading(flow, T.checkTitle),
    when(
      () => !microphone.trouble,
      box(
        "div.well",
        h("p", { role: "status" }, progress),
        box("div.gauge", icon(MICROPHONE), meter("div.meter", flow)),
        box("p.small", () => microphone.track?.label),
      ),
    ),
    notice(
      () => microphone.trouble,
      () => microphone.trouble && T[microphone.trouble],
      isSecureContext && button("plain", T.retry, () => microphone.reopen()),
    ),
    button("plain", T.testSpeaker, chime),
    box("p.small", flow.siteLink && !flow.companion ? T.opensTab : T.notYet),
    failure(flow),
    box(
      "div.row",
      button("primary", T.start, () => flow.enrol("voice"), { disabled: () => !microphone.track }),
      button("plain", T.typeInstead, () => flow.enrol("typing")),
      button("quiet", T.cancel, () => flow.decline()),
    ),
  );
}

/** @param {Flow} flow */
function running(flow) {
  const interview = /** @type {Interview} */ (flow.interview);
  const ui = { confirming: false, typing: false };
  const going = () => interview.capturing && !ui.confirming;
  // Folding lasts for one step or question, so that the next is never missed.
  const moment = () => digest(`${interview.view?.step?.id} ${interview.view?.question}`);
  const urgent = () => interview.needsTap || interview.orphaned || interview.microphone.trouble;
  const folded = () => interview.saved.folded === moment() && !urgent() && !ui.confirming;
  const fold = button(
    "quiet.fold",
    icon(CHEVRON),
    () => interview.save({ folded: folded() ? undefined : moment() }),
    { ariaLabel: () => (folded() ? T.unfold : T.fold), ariaExpanded: () => String(!folded()) },
  );
  // On a phone the panel covers half the page, so it makes way once they get to work.
  on(document, "pointerdown", () => {
    if (!flow.onSite || !flow.onPhone || interview.view?.step?.mode !== "observe") return;
    if (interview.capturing) interview.save({ folded: moment() });
    flow.changed();
  });
  const body = box(
    "div.stack",
    progressBar(interview),
    when(going, step(flow, interview)),
    when(going, box("div.stack", ...notices(flow, interview), ...replies(interview, ui))),
    ...interruptions(interview, ui),
    when(() => !ui.confirming, footer(interview, ui)),
  );
  const element = card(
    !flow.onSite && box("h1.eyebrow", () => flow.invitation?.title ?? T.region),
    box("header", ...status(flow, interview), flow.onSite && fold),
    when(() => !folded(), body),
  );
  bind(folded, (value) => element.classList.toggle("folded", value));
  return element;
}

/** @type {(interview: Interview, ui: {confirming: boolean}) => HTMLElement[]} */
function interruptions(interview, ui) {
  const elements = [
    notice(
      () => interview.saved.paused && !ui.confirming,
      T.whilePaused,
      button("primary", T.resume, () => interview.pause(false)),
    ),
    notice(
      () => ui.confirming,
      T.confirmStop,
      button("plain", T.keepGoing, () => (ui.confirming = false)),
      button("danger", T.reallyStop, () => interview.stop()),
    ),
  ];
  for (const element of elements) element.classList.add("bare");
  return elements;
}

/** @type {(flow: Flow, interview: Interview) => HTMLElement[]} */
function status(flow, interview) {
  const live = () => {
    const { view, owner, microphone, capturing } = interview;
    return capturing && (owner ? !!microphone.track && !microphone.stalled : !!view?.microphone);
  };
  const state = () => {
    if (interview.saved.paused) return T.paused;
    if (interview.reconnecting) return T.reconnecting;
    if (!interview.view) return T.connecting;
    return live() ? T.recording : T.microphoneOff;
  };
  // It stays red while reconnecting, since what is said then is kept and sent later.
  const light = meter("span.light", flow);
  bind(live, (value) => light.classList.toggle("live", value));
  const progress = () => {
    const { view } = interview;
    return view?.step && T.progress(view.step.number, view.steps);
  };
  return [light, h("b", { role: "status" }, state), box("span.small", progress)];
}

/** @param {Interview} interview */
function progressBar(interview) {
  const bar = box("div.meter.progress");
  bind(
    () => ((interview.view?.step?.number ?? 0) - 0.5) / (interview.view?.steps ?? 1),
    (share) => bar.style.setProperty("--level", String(Math.max(0, share))),
  );
  return bar;
}

/** @type {(flow: Flow, interview: Interview) => HTMLElement} */
function step(flow, interview) {
  const mode = () => interview.view?.step?.mode;
  const words = () => {
    const { view } = interview;
    return mode() === "talk" ? (view?.question ?? T.moment) : view?.step?.text;
  };
  const hint = () => {
    const { microphone, turn } = interview.view ?? {};
    if (mode() === "observe") return microphone ? T.thinkAloud : T.thinkInWriting;
    return turn === "participant" && microphone ? T.listening : "";
  };
  const answer = () => interview.view?.answer;
  return h(
    "div.step",
    { tabIndex: -1 },
    when(() => mode() === "observe", box("p.eyebrow", T.task)),
    h("p.lead", { ...spoken(flow), ariaLive: "polite" }, words),
    when(answer, box("p.well", box("b.eyebrow", T.you), h("span", spoken(flow), answer))),
    when(hint, box("p.soft", hint)),
  );
}

/** @type {(flow: Flow, interview: Interview) => HTMLElement[]} */
function notices(flow, interview) {
  const { microphone } = interview;
  const typeInstead = () => button("plain", T.typeInstead, () => interview.takeAudio("typing"));
  const useVoice = (/** @type {string} */ label) =>
    button("plain", label, () => interview.takeAudio("voice"));
  // A phone silences a tab as soon as it is in the background.
  const outOfReach = () =>
    interview.view?.audio === "elsewhere" && (interview.view.blocked || flow.onPhone);
  const onTask = () =>
    flow.siteLink && !interview.view?.page_connected && interview.view?.step?.mode !== "talk";
  const siteLink = { href: () => flow.siteLink ?? "", target: "_blank" };
  return [
    notice(() => interview.reconnecting, T.offline),
    when(
      () => interview.needsTap,
      button("primary", T.tap, () => interview.tap()),
    ),
    notice(
      () => interview.owner && interview.saved.input === "voice" && microphone.trouble,
      () => microphone.trouble && T[microphone.trouble],
      useVoice(T.retry),
      typeInstead(),
    ),
    notice(
      () => !interview.owner && (interview.orphaned || outOfReach()),
      () => (interview.orphaned ? T.audioLost : T.audioElsewhere),
      useVoice(T.audioHere),
      typeInstead(),
    ),
    when(
      () => !flow.onSite && interview.owner && !interview.saved.talkOnly,
      box("p.well.small", T.keepOpen, when(onTask, h("a", siteLink, T.openSite))),
    ),
  ];
}

/** @type {(interview: Interview, ui: {typing: boolean}) => HTMLElement[]} */
function replies(interview, ui) {
  const mode = () => interview.view?.step?.mode;
  let sent = false;
  const prompt = () => (mode() === "talk" ? T.yourAnswer : T.yourThoughts);
  const field = /** @type {HTMLTextAreaElement} */ (
    h("textarea", {
      rows: 2,
      maxLength: MAX_TYPED_CHARS,
      ariaLabel: prompt,
      placeholder: prompt,
      value: () => interview.saved.draft ?? "",
    })
  );
  const send = () => {
    sent = !!field.value.trim();
    interview.sendDraft();
    field.focus();
  };
  on(field, "input", () => {
    sent = false;
    interview.type(field.value);
  });
  on(field, "keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  });
  // In talk the caption shows that the words arrived. A task has none.
  const sendLabel = () => (sent && mode() === "observe" ? T.sent : T.send);
  const finish = (/** @type {boolean} */ gaveUp) => () => interview.finishStep(gaveUp);
  return [
    when(
      () => mode() && mode() !== "speak" && (ui.typing || !interview.view?.microphone),
      box("div.compose", field, button("plain", sendLabel, send)),
    ),
    when(
      () => mode() === "observe",
      box(
        "div.row",
        button("primary", T.done, finish(false)),
        button("plain", T.giveUp, finish(true)),
      ),
    ),
    when(() => mode() === "speak", button("plain", T.next, finish(false))),
  ];
}

/** @type {(interview: Interview, ui: {typing: boolean, confirming: boolean}) => HTMLElement} */
function footer(interview, ui) {
  /** @type {(condition: () => unknown, label: string, action: () => unknown) => HTMLElement} */
  const option = (condition, label, action) =>
    when(() => interview.capturing && condition(), button("quiet", label, action));
  const mode = () => interview.view?.step?.mode;
  const element = box(
    "footer",
    option(
      () => true,
      T.pause,
      () => interview.pause(true),
    ),
    button("quiet", T.stop, () => (ui.confirming = true)),
    box("span.spacer"),
    option(
      () => interview.view?.microphone && !ui.typing && mode() !== "speak",
      T.type,
      () => {
        ui.typing = true;
        interview.flow.changed();
        element.parentElement?.querySelector("textarea")?.focus();
      },
    ),
    option(
      () => interview.owner && interview.saved.input === "typing" && isSecureContext,
      T.useMicrophone,
      () => interview.takeAudio("voice"),
    ),
    option(
      () => mode() === "talk",
      T.skip,
      () => interview.finishStep(false),
    ),
  );
  return element;
}

/** @type {(flow: Flow, title: string, words: Words, ...rest: Child[]) => HTMLElement} */
const farewell = (flow, title, words, ...rest) =>
  card(heading(flow, title), h("p.soft", { role: "status" }, words), ...rest);

/** @param {Flow} flow */
function ended(flow) {
  const { ending, redirect, onSite } = flow;
  const rest = redirect
    ? [box("p.soft", T.redirecting), h("a.primary", { href: redirect }, T.next)]
    : [onSite ? button("plain", T.close, () => flow.show("hidden")) : box("p.soft", T.canClose)];
  const element = farewell(flow, T[`${ending}Title`], T[ending], ...rest);
  if (ending === "completed") element.prepend(box("div.badge", icon(TICK)));
  return element;
}

/** @type {Record<import("./flow.js").Stage, (flow: Flow) => HTMLElement | undefined>} */
const STAGES = {
  hidden: () => undefined,
  launcher,
  consent,
  companion,
  check,
  interview: running,
  ended,
  declined: (flow) =>
    flow.onSite
      ? launcher(flow)
      : farewell(
          flow,
          T.declinedTitle,
          T.declined,
          button("plain", T.back, () => flow.startOver()),
        ),
  unavailable: (flow) =>
    farewell(
      flow,
      T.unavailableTitle,
      flow.refusal ?? T.unreachable,
      button("plain", T.retry, () => location.reload()),
    ),
};
