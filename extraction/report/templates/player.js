// Plays one quote at a time through the report's shared player.

const audio = /** @type {HTMLAudioElement} */ (document.querySelector(".player audio"));
const warning = /** @type {HTMLElement} */ (document.querySelector(".player [role=alert]"));

/** @type {{button: HTMLElement, fromS: number, toS: number} | null} */
let clip = null;
let timer = 0;

function release() {
  clip?.button.setAttribute("aria-pressed", "false");
  clip = null;
  clearTimeout(timer);
}

// `timeupdate` fires only a few times a second, which would let the next words slip out.
function stopAtEnd() {
  clearTimeout(timer);
  if (!clip || audio.paused) return;
  const leftS = clip.toS - audio.currentTime;
  if (leftS <= 0.02) audio.pause();
  else timer = window.setTimeout(stopAtEnd, (leftS * 1000) / audio.playbackRate);
}

/** @param {HTMLElement} button */
function toggle(button) {
  const wasPlaying = clip?.button === button;
  release();
  if (wasPlaying) {
    audio.pause();
    return;
  }
  const { fromMs, toMs } = button.dataset;
  clip = { button, fromS: Number(fromMs) / 1000, toS: Number(toMs) / 1000 };
  button.setAttribute("aria-pressed", "true");
  audio.currentTime = clip.fromS;
  audio.play().catch(() => clip?.button === button && release());
}

/** The audio keeps the time, and the screen video of that moment follows it. */
function followWithScreen() {
  const nowMs = audio.currentTime * 1000;
  const takes = [...document.querySelectorAll("video")];
  const current = takes.findLast(
    ({ dataset }) => Number(dataset.fromMs) <= nowMs && nowMs <= Number(dataset.toMs),
  );
  for (const video of takes) {
    video.hidden = video !== current;
    const wantedS = Math.min((nowMs - Number(video.dataset.fromMs)) / 1000, video.duration || Infinity);
    if (!video.hidden && Math.abs(video.currentTime - wantedS) > 0.3) video.currentTime = wantedS;
    video.playbackRate = audio.playbackRate;
    if (video.hidden || audio.paused || wantedS === video.duration) video.pause();
    else video.play().catch(() => video.pause());
  }
}

function warn() {
  audio.hidden = true;
  warning.hidden = false;
  release();
}

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button.play");
  if (button instanceof HTMLElement) toggle(button);
});
audio.addEventListener("playing", stopAtEnd);
audio.addEventListener("timeupdate", stopAtEnd);
audio.addEventListener("pause", () => audio.paused && release());
audio.addEventListener("seeking", () => {
  // Whoever drags the player out of the quote wants to listen on.
  if (clip && (audio.currentTime < clip.fromS - 0.1 || audio.currentTime > clip.toS)) release();
});
for (const type of ["timeupdate", "seeking", "play", "pause"]) {
  audio.addEventListener(type, followWithScreen);
}
audio.addEventListener("error", warn);
if (audio.error) warn();
