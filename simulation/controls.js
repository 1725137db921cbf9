// Evaluated in each frame of the page under test. Gives the controls that a person could see.
() => {
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, [onclick], [contenteditable=''], " +
    "[contenteditable=true], [role=button], [role=link], [role=tab], [role=menuitem], " +
    "[role=option], [role=checkbox], [role=radio], [role=switch], [role=combobox]";
  const BUTTON_TYPES = ["submit", "button", "reset", "image"];

  // By code point: half of an emoji is not valid text.
  const tidy = (text, limit = 100) =>
    [...(text ?? "").replace(/\s+/g, " ").trim()].slice(0, limit).join("").toWellFormed();
  const pointsAt = (element) => element && getComputedStyle(element).cursor === "pointer";

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      if (element.localName === "thinkaloud-widget") continue;
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  function isControl(element) {
    if (element.matches(CONTROLS)) return true;
    if (element.localName === "label" && element.control) return false;
    return pointsAt(element) && !pointsAt(element.parentElement) && !element.closest(CONTROLS);
  }

  /** A point of the element that is on screen with nothing over it. */
  function exposedPoint(element) {
    if (!element.checkVisibility({ visibilityProperty: true })) return null;
    for (const box of element.getClientRects()) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right - left < 4 || bottom - top < 4) continue;
      const [x, y] = [(left + right) / 2, (top + bottom) / 2];
      const hit = element.getRootNode().elementFromPoint(x, y);
      if (element.contains(hit) || hit?.closest("label")?.control === element) return { x, y };
    }
    return null;
  }

  function kindOf(element) {
    const role = element.getAttribute("role");
    if (element.localName === "select") return "menu";
    if (element.localName === "textarea" || element.isContentEditable) return "field";
    if (element.localName === "input") {
      if (["checkbox", "radio"].includes(element.type)) return element.type;
      return BUTTON_TYPES.includes(element.type) || element.type === "file" ? "button" : "field";
    }
    if (role === "checkbox" || role === "switch") return "checkbox";
    if (role === "radio" || role === "tab") return role;
    return element.localName === "a" || role === "link" ? "link" : "button";
  }

  /** The words of an element as they are drawn: without what only a screen reader is given. */
  function drawnText(element) {
    let text = element.innerText ?? element.textContent ?? "";
    for (const part of element.querySelectorAll("*")) {
      const box = part.getBoundingClientRect();
      const unseen = part.localName === "select" || (box.width <= 1 && box.height <= 1);
      if (unseen && part.innerText && part.checkVisibility() && part.localName !== "option") {
        text = text.replace(part.innerText, "");
      }
    }
    return text;
  }

  function labelOf(element) {
    if (element.localName === "input" && BUTTON_TYPES.includes(element.type)) return element.value;
    if (!element.matches("input, select, textarea") && !element.isContentEditable) {
      return drawnText(element);
    }
    const named = element.getRootNode().getElementById(element.getAttribute("aria-labelledby"));
    const label = [...(element.labels ?? []), named].find((each) => each && exposedPoint(each));
    return (label && drawnText(label)) || element.getAttribute("placeholder");
  }

  function surroundings(element, label) {
    for (let part = element.parentElement; part; part = part.parentElement) {
      const text = tidy(tidy(drawnText(part), 400).replace(label, ""), 80);
      if (/\p{L}{2}/u.test(text)) return text;
    }
    return "";
  }

  const controls = [];
  for (const element of elementsIn(document)) {
    const box = element.getBoundingClientRect();
    if (box.bottom < 0 || box.top > innerHeight || !isControl(element)) continue;
    const kind = kindOf(element);
    // A styled checkbox is often hidden behind its label.
    const stands = ["checkbox", "radio"].includes(kind) ? (element.labels ?? []) : [];
    const target = [element, ...stands].find(exposedPoint);
    if (!target) continue;
    const label = tidy(labelOf(element));
    const unseen = [
      element.getAttribute("aria-label"),
      element.getAttribute("title"),
      element.querySelector("img[alt]")?.alt,
      label && element.getAttribute("placeholder"),
    ];
    controls.push({
      target,
      kind,
      label,
      unseen: tidy(unseen.find((text) => text && tidy(text) !== label)),
      options: [...(element.options ?? [])]
        .filter((option) => !option.disabled && !option.hidden && option.value)
        .map((option) => tidy(option.label)),
      disabled: element.matches(":disabled, [aria-disabled=true]"),
    });
  }
  for (const control of controls) {
    const twins = controls.filter((other) => other.label === control.label);
    const plain = twins.length === 1 && /\p{L}/u.test(control.label);
    control.beside = plain ? "" : surroundings(control.target, control.label);
  }
  return controls;
};
