// Routing and live updates. A view has an element, a `load` that fetches, and a `show` that draws.

import { api, keepToken, Refused } from "./api.js";
import { empty, h, number, refill } from "./dom.js";
import { inbox } from "./inbox.js";
import { intent } from "./intent.js";

const POLL_MS = 2000;
const [main, picker, pulse] = ["#view", "#space", "#pulse"].map((id) => document.querySelector(id));
let view, shown, turn = 0, asking = false;

async function refresh() {
  const mine = ++turn;
  try {
    const spaces = await api("spaces");
    const [, name, , id] = location.hash.split("/");
    const space = name ? spaces.find((each) => each.space === name) : busiest(spaces);
    if (!space) throw new Refused(404, name ? `This worker has no space ${name}.` : "");
    if (mine !== turn) return;
    view ??= id ? intent(space, id, refresh) : inbox(space, refresh);
    const data = await view.load();
    if (mine !== turn) return;
    showBar(spaces, space);
    if (!view.element.isConnected) refill(main, view.element);
    if (shown !== (shown = JSON.stringify(data))) view.show(data);
  } catch (error) {
    if (mine === turn) showFailure(error);
  }
}

const busiest = (spaces) => spaces.toSorted((a, b) => b.utterances - a.utterances)[0];

function showBar(spaces, space) {
  picker.hidden = spaces.length < 2;
  if (picker.length !== spaces.length) refill(picker, spaces.map((each) => h("option", {}, each.space)));
  if (document.activeElement !== picker) picker.value = space.space;
  pulse.className = "pulse";
  pulse.ariaLive = "off";
  pulse.textContent = `${number(space.utterances)} utterances`;
}

function showFailure(error) {
  if (!(error instanceof Refused)) {
    pulse.className = "pulse lost";
    pulse.ariaLive = "polite";
    pulse.textContent = "Reconnecting…";
  } else if (error.status === 401) {
    askForToken();
  } else if (error.message) {
    refill(main, empty("Nothing here", error.message, " ", h("a", { href: "#/" }, "Go to the inbox")));
  } else {
    refill(main, empty("Waiting for a space", "This worker is starting, or others own every space."));
  }
}

function askForToken() {
  const field = h("input", { type: "password", required: true, "aria-label": "Token" });
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(field.value.trim());
    refresh().then(() => (asking = !view));
  };
  const advice = asking ? "That token was not accepted." : "Enter this deployment's token.";
  asking = true;
  view = shown = undefined;
  const form = h("form", { class: "sign-in", onsubmit }, field, h("button", { class: "primary" }, "Sign in"));
  refill(main, empty("Sign in", advice), form);
  field.focus();
}

addEventListener("hashchange", () => {
  view = shown = undefined;
  refresh().then(() => main.focus({ preventScroll: true }) ?? scrollTo(0, 0));
});

addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = view?.keys[event.key];
  if (action) event.preventDefault();
  action?.();
});

picker.addEventListener("change", () => (location.hash = `#/${picker.value}`));

(async function poll() {
  if (!document.hidden && !asking) await refresh();
  setTimeout(poll, POLL_MS);
})();
