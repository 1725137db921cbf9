// The script that a site includes. It holds the page's calls until the widget has loaded.
(() => {
  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement) || Object.hasOwn(window, "thinkaloud")) return;

  /** @type {string[]} */
  const early = [];
  /** @type {import("./widget.js").PageApi} */
  const api = { track: (name) => void early.push(name) };
  Object.assign(window, { thinkaloud: api });

  import(new URL("widget/widget.js", script.src).href)
    .then((widget) => widget.start(script.dataset, api))
    .then(() => early.forEach((name) => api.track(name)))
    .catch((error) => console.warn("thinkaloud could not start:", error));
})();
