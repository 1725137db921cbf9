// The words that only the hosted page needs.

/** @typedef {typeof texts} Texts */

const texts = {
  agreed: "What you agreed to",
  opensTab: "The site opens in a new tab. Nothing is recorded until you start.",
  keepOpen: "Keep this window open: it carries the sound.",
  keepOpenSharing: "Keep this window open: it carries the sound and your shared screen.",
  comeBack: "When you have finished, come back here and press Done.",
  openSite: "Open the site",
  smallWindow: "Move to a small window",
  declinedTitle: "No problem",
  declined: "Nothing was recorded.",
  back: "Go back",
  canClose: "You can close this window.",
};

export default texts;
