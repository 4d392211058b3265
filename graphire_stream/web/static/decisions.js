// The dialogs in which a person decides on an intent.

import { h } from "./dom.js";

const suggestedName = (intent) => intent.name ?? intent.keywords.slice(0, 2).join("_");

function nameField(intent) {
  const input = h("input", { name: "name", required: true, maxlength: 200, value: suggestedName(intent) });
  return h("label", {}, "Name", input);
}

function choice(label, name, options) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("label", {}, label, h("select", { name, required: true }, items));
}

export const DECISIONS = {
  accept: {
    key: "a",
    title: "Accept",
    help: "It counts as known from now on, and goes into your exports.",
    field: nameField,
  },
  rename: { key: "r", title: "Rename", help: "This changes the name alone.", field: nameField },
  merge: {
    key: "m",
    title: "Merge",
    help: "The two become one intent, under the older id.",
    possible: (intent) => intent.novel_neighbours.length,
    field: (intent) =>
      choice("With", "other", intent.novel_neighbours.map((each) => [each.intent_id, each.name ?? each.label])),
  },
  fold: {
    key: "f",
    title: "Fold into known",
    help: "Its utterances count as that known intent's.",
    possible: (intent) => intent.known_neighbours.length,
    field: (intent, known) => {
      const names = new Set([...intent.known_neighbours.map((each) => each.intent), ...known]);
      return choice("Known intent", "name", [...names].map((name) => [name, name]));
    },
  },
  dismiss: {
    key: "d",
    title: "Dismiss",
    help: "It raises no more alerts.",
    field: () => choice("For how long", "forever", [["false", "Until it grows tenfold"], ["true", "For good"]]),
  },
};

/** Ask for a decision's details. `send` may throw, and the dialog then stays open with the reason. */
export function ask(action, intent, known, send) {
  const { title, help, field } = DECISIONS[action];
  const problem = h("p", { class: "problem", role: "alert" });
  const confirm = h("button", { class: "primary" }, title);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await send({ action, ...Object.fromEntries(new FormData(event.target)) });
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
    }
  }
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("form", { onsubmit }, h("h2", {}, title), h("p", {}, help), field(intent, known), problem, h("footer", {}, cancel, confirm)),
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
}
