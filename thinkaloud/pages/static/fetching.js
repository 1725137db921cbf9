// Every page works as plain links and forms. Scripts fetch those same pages and show parts of them.

/** @typedef {{ok: boolean, url: string, page: Document}} Answer */

/**
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<Answer>}
 */
export async function fetchPage(url, options) {
  const response = await fetch(url, { ...options, headers: { Accept: "text/html" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return { ok: response.ok, url: response.url, page };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([k, v]) => [k, String(v)]));
}

/** Each region as the server last sent it, before any script marked what is playing or chosen. */
const sent = new Map(
  [...document.querySelectorAll("[data-region]")].map((region) => [
    region.getAttribute("data-region"),
    region.outerHTML,
  ]),
);

/**
 * Replaces each `data-region` with its namesake, and leaves alone those that have not changed.
 * @param {Document} page
 */
export function showRegions(page) {
  for (const fresh of page.querySelectorAll("[data-region]")) {
    const name = fresh.getAttribute("data-region");
    const shown = document.querySelector(`[data-region="${name}"]`);
    if (!shown || sent.get(name) === fresh.outerHTML) continue;
    sent.set(name, fresh.outerHTML);
    const focused = shown.contains(document.activeElement) ? document.activeElement?.id : "";
    shown.replaceWith(fresh);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

/** @param {string} text */
export function announce(text) {
  const toast = document.createElement("div");
  toast.className = "toast";
  toast.textContent = text;
  find("#toasts").replaceChildren(toast);
}

/** @param {Document} page */
export function problemOn(page) {
  return page.querySelector("[data-problem]")?.textContent?.trim() ?? "That did not work.";
}

/**
 * An element that the page's template always has.
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export function find(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function targetOf(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * False for a click that asks for a new tab or window.
 * @param {MouseEvent} event
 */
export function isPlain(event) {
  return !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

export const UNREACHABLE = "The server did not answer. Check that it is running, then try again.";
