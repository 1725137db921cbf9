// Our words before an interview, and those that only the hosted page needs.

/** @typedef {typeof texts} Texts */

const texts = {
  launch: "Share your thoughts",
  dismiss: "Don’t show this again",
  aFewQuestions: "A few questions first",
  optional: "(optional)",
  beforeWeBegin: "Before we begin",
  agree: "Agree and continue",
  agreed: "What you agreed to",
  cancel: "Cancel",
  back: "Go back",

  companionTitle: "Continue in the small window",
  companion: "It checks your microphone, and keeps it on as you move between pages.",
  stayHere: "Continue here instead",

  checkTitle: "Check your sound",
  allow: "Allow the microphone when your browser asks.",
  sayHello: "Say a few words to test your microphone.",
  heard: "We can hear you.",
  testSpeaker: "Play a test sound",
  askToShare: "If you like, share your screen. It is recorded only during tasks.",
  share: "Share my screen",
  shared: "Your screen will be recorded during tasks.",
  stopSharing: "Stop sharing",
  notYet: "Nothing is recorded until you start.",
  opensTab: "The site opens in a new tab. Nothing is recorded until you start.",
  start: "Start",

  keepOpen: "Keep this window open: it carries the sound.",
  keepOpenSharing: "Keep this window open: it carries the sound and your shared screen.",
  comeBack: "When you have finished, come back here and press Done.",
  openSite: "Open the site",
  smallWindow: "Move to a small window",

  declinedTitle: "No problem",
  declined: "Nothing was recorded.",
  screenedOutTitle: "Thank you for answering",
  screenedOut:
    "This study is looking for a different group of people. Your answers were not stored.",
  closedTitle: "This study is closed",
  closed: "It isn’t taking any more participants. Thank you for your interest.",
  unavailableTitle: "This study isn’t available",
  noStudy: "There is no study at this link.",
  unreachable: "We can’t reach the interview. Check your connection and try again.",
  changed: "The study has just changed. Please look through this again.",
};

export default texts;
