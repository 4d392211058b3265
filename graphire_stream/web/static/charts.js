// The drawings: bars over time, and an intent's corner of the graph.

import { h } from "./dom.js";

/** Bars that end at the right edge. `describe` gives each one a tooltip. */
export function bars(counts, slots, describe) {
  const most = Math.max(1, ...counts);
  const first = slots - counts.length;
  return h(
    "svg",
    { class: "bars", viewBox: `0 0 ${slots} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    counts.map((count, index) => {
      const height = Math.max(3, (100 * count) / most);
      const box = { x: first + index + 0.12, y: 100 - height, width: 0.76, height, class: count ? "" : "zero" };
      return h("rect", box, describe && h("title", {}, describe(count, index)));
    }),
  );
}

export function graph({ nodes, edges }) {
  const caption = h("figcaption", { dir: "auto" }, "Point at a dot to read its utterance.");
  const fit = (values, size) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return values.map((value) => 14 + ((size - 28) * (value - low)) / (high - low || 1));
  };
  const [xs, ys] = [fit(nodes.map((node) => node.x), 400), fit(nodes.map((node) => node.y), 260)];
  const lines = edges.map(([a, b]) => {
    const inClique = nodes[a].role === "clique" && nodes[b].role === "clique";
    return h("line", { x1: xs[a], y1: ys[a], x2: xs[b], y2: ys[b], class: inClique ? "clique" : "" });
  });
  const dots = nodes.map((node, n) => {
    const text = node.intent ? `${node.text} (${node.intent})` : node.text;
    const tell = () => (caption.textContent = text);
    const place = { cx: xs[n], cy: ys[n], r: node.role === "clique" ? 6.5 : 5 };
    const reach = { tabindex: 0, role: "img", "aria-label": text, "data-key": `node ${node.text}` };
    return h("circle", { ...place, ...reach, class: node.role, onpointerenter: tell, onfocus: tell });
  });
  const key = Object.entries({ clique: "Clique", member: "Member", neighbour: "Neighbour" });
  return h(
    "figure",
    { class: "graph" },
    h("svg", { viewBox: "0 0 400 260" }, lines, dots),
    h("p", { class: "legend" }, key.map(([role, name]) => h("span", { class: role }, name))),
    caption,
  );
}
