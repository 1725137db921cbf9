// A sheet is a small page with one form. With scripts it opens over the page that links to it.

import { fetchPage, find } from "./fetching.js";

export const dialog = /** @type {HTMLDialogElement} */ (find("#sheet"));

/** @param {string} url */
export async function openSheet(url) {
  document.body.classList.add("waiting");
  const answer = await fetchPage(url).catch(() => null);
  document.body.classList.remove("waiting");
  if (!answer || !showSheet(answer.page)) location.assign(url);
}

/**
 * Returns whether the page is a sheet.
 * @param {Document} page
 */
export function showSheet(page) {
  const sheet = page.querySelector(".sheet");
  if (!sheet) return false;
  dialog.replaceChildren(sheet);
  if (!dialog.open) dialog.showModal();
  const field = /** @type {HTMLElement | null} */ (dialog.querySelector("[autofocus]"));
  field?.focus();
  if (field instanceof HTMLTextAreaElement) field.selectionStart = field.value.length;
  return true;
}

/**
 * Hides the choices that lack a typed word, and picks the first that is left.
 * @param {HTMLInputElement} field
 */
export function narrowChoices(field) {
  const words = field.value.toLowerCase().split(/\s+/);
  const labels = [...(field.form?.querySelectorAll("label") ?? [])];
  const choices = labels.filter((label) => label.matches(".choice"));
  for (const choice of choices) {
    choice.hidden = !words.every((word) => choice.textContent?.toLowerCase().includes(word));
  }
  const first = choices.find((choice) => !choice.hidden);
  for (const choice of choices) {
    /** @type {HTMLInputElement} */ (choice.control).checked = choice === first;
  }
}
