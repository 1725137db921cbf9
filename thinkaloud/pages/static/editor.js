// The script's editor: line numbers, and the server's verdict as you type.

import { UNREACHABLE, announce, fetchPage, fieldsOf, find, problemOn, targetOf } from "./fetching.js";

const QUIET_MS = 300;

const script = /** @type {HTMLTextAreaElement} */ (find("#script"));
const form = /** @type {HTMLFormElement} */ (script.form);
const mirror = find("#lines");
let unsaved = "unsaved" in form.dataset;
let timer = 0;

/** The mirror wraps as the text does, so each number stands beside its line. */
function numberLines() {
  const links = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-line]"));
  const marks = new Map([...links].reverse().map(({ dataset }) => [dataset.line, dataset.mark]));
  const lines = document.createDocumentFragment();
  for (const [index, text] of script.value.split("\n").entries()) {
    const line = lines.appendChild(document.createElement("div"));
    line.textContent = text || " ";
    line.className = marks.get(String(index + 1)) ?? "";
  }
  mirror.replaceChildren(lines);
}

async function check() {
  const checked = script.value;
  const request = { method: "POST", body: fieldsOf(form) };
  const answer = await fetchPage(form.dataset.check ?? "", request).catch(() => null);
  if (checked !== script.value) return;
  if (!answer?.ok) return announce(answer ? problemOn(answer.page) : UNREACHABLE);
  find("#verdict").replaceChildren(...answer.page.body.children);
  numberLines();
}

/** @param {number} number */
function goToLine(number) {
  const lines = script.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  script.focus({ preventScroll: true });
  script.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  mirror.children[number - 1]?.scrollIntoView({ block: "center" });
}

script.addEventListener("input", () => {
  unsaved = true;
  numberLines();
  clearTimeout(timer);
  timer = window.setTimeout(check, QUIET_MS);
});
document.addEventListener("click", (event) => {
  const link = targetOf(event, "[data-line]");
  if (link) {
    event.preventDefault();
    goToLine(Number(link.dataset.line));
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
form.addEventListener("submit", () => (unsaved = false));
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
numberLines();
