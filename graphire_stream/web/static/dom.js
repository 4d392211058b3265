// Build elements. Strings become text nodes, so no utterance is ever parsed as markup.

const SVG_TAGS = new Set(["svg", "rect", "line", "circle", "title", "g"]);

export function h(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

/** Replace an element's children, and give the focus back to whatever has the same data-key. */
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...present(children));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

const present = (children) => children.flat(2).filter((child) => child || child === 0);

export const number = (value) => value.toLocaleString();
export const percent = (value) => `${Math.min(99, Math.round(value * 100))}%`;

/** A stream without timestamps has a clock that stays at zero. */
export function when(iso) {
  const time = new Date(iso);
  return +time ? time.toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "No date";
}

export function badge(intent) {
  const state = intent.status === "active" && intent.surging ? "surging" : intent.status;
  return h("span", { class: `badge ${state}` }, state);
}

export const chips = (words) => words.map((word) => h("span", { class: "chip", dir: "auto" }, word));

export function empty(title, ...advice) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, advice));
}

let toastTimer;

export function toast(text, undo) {
  const box = document.querySelector("#toast");
  refill(box, h("span", {}, text), undo && h("button", { onclick: undo }, "Undo"));
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 8000);
}
