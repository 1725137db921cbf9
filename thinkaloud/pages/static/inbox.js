// The inbox by keyboard. Each key presses a control that the mouse can press too.

import {
  UNREACHABLE,
  announce,
  fetchPage,
  fieldsOf,
  find,
  isPlain,
  problemOn,
  showRegions,
  targetOf,
} from "./fetching.js";
import { dialog, openSheet, showSheet } from "./sheets.js";

/** @type {HTMLFormElement[]} */
const undoable = [.../** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll(".undo"))];
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Keys come faster than the server answers, and each must act on the card after the last one's.
 * @param {() => unknown} step
 */
function inTurn(step) {
  queue = queue.then(step).catch(() => announce(UNREACHABLE));
}

function currentRow() {
  return document.querySelector(".queue [aria-current]");
}

/** @param {HTMLElement} row */
function select(row) {
  currentRow()?.removeAttribute("aria-current");
  row.setAttribute("aria-current", "true");
  for (const card of document.querySelectorAll(".reading article")) {
    card.toggleAttribute("hidden", card.id !== row.dataset.card);
  }
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", row.getAttribute("href"));
  document.dispatchEvent(new Event("cardchange"));
}

/** @param {1 | -1} by */
async function step(by) {
  const rows = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".queue a"))];
  const next = rows()[rows().findIndex((row) => row === currentRow()) + by];
  const beyond = document.querySelector(`.pager [rel=${by > 0 ? "next" : "prev"}]`);
  if (next) select(next);
  else if (beyond) {
    show(await fetchPage(beyond.getAttribute("href") ?? ""));
    const first = rows().at(by > 0 ? 0 : -1);
    if (first) select(first);
  }
}

/** @param {import("./fetching.js").Answer} answer */
function show({ ok, page }) {
  if (!ok) {
    if (!showSheet(page)) announce(problemOn(page));
    return;
  }
  const scrolled = document.querySelector(".listing")?.scrollTop ?? 0;
  dialog.close();
  find("#toasts").replaceChildren(...find("#toasts", page).children);
  showRegions(page);
  document.querySelector(".listing")?.scrollTo(0, scrolled);
  const row = currentRow();
  if (row instanceof HTMLElement) select(row);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
async function submit(form, submitter) {
  const body = fieldsOf(form, submitter);
  const answer = await fetchPage(form.getAttribute("action") ?? "", { method: "POST", body });
  const undo = answer.page.querySelector(".undo");
  if (undo instanceof HTMLFormElement) undoable.push(undo);
  show(answer);
}

async function undo() {
  const form = undoable.at(-1);
  if (!form) return announce("Nothing to undo.");
  await submit(form);
  undoable.pop();
}

/** @param {string} key */
async function press(key) {
  const control = document.querySelector(
    `.reading article:not([hidden]) [data-key="${CSS.escape(key)}"]`,
  );
  if (control instanceof HTMLButtonElement && control.form) await submit(control.form, control);
  else if (control instanceof HTMLAnchorElement && "sheet" in control.dataset) {
    await openSheet(control.href);
  } else if (control instanceof HTMLElement) control.click();
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  u: undo,
  "/": () => find("#search").focus(),
  "?": () => find("#shortcuts").togglePopover(),
  ...Object.fromEntries([..."pdramlo"].map((key) => [key, () => press(key)])),
};

document.addEventListener("keydown", (event) => {
  const typing = targetOf(event, "input, textarea, select");
  if (event.key === "Escape" && !dialog.open) typing?.blur();
  if (typing || dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  // A held key walks the list, but must not decide on cards that nobody has read.
  if (!Object.hasOwn(KEYS, event.key) || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  inTurn(KEYS[event.key]);
});
document.addEventListener("click", (event) => {
  const row = targetOf(event, ".queue a");
  if (row && isPlain(event)) {
    event.preventDefault();
    select(row);
    find(".reading").scrollIntoView({ block: "nearest" });
  }
});
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.closest(".reading, dialog, #toasts")) return;
  event.preventDefault();
  // A second click on a form that the first has replaced does nothing.
  inTurn(() => {
    if (!form.isConnected || form.closest("dialog:not([open])")) return undefined;
    return form.matches(".undo") ? undo() : submit(form, event.submitter);
  });
});
currentRow()?.scrollIntoView({ block: "nearest" });
