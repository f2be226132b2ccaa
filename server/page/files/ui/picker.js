// Picks one of thousands of elements by typing a part of its name.
import { dialog } from "./dialogs.js";
import { h } from "./dom.js";
import { List } from "./list.js";
import { count, fold, nameOf, percent } from "./text.js";
import { badge, emptyState, pathLabel } from "./widgets.js";

const LIKELY = 0.1;

/**
 * A search over elements: the exact name; likely names, and those that start with it; other names; paths; and what
 * they hold. Within each of these the highest `scores` come first, and then the shortest names.
 */
function searchOver(elements, scores) {
  const entries = elements.map((element) => {
    const name = nameOf(element.path);
    const score = scores.get(element.path) ?? 0;
    return { element, score, typed: name.toLowerCase(), name: fold(name), path: fold(element.path) };
  });
  const everything = (entry) => {
    const { description = "", enumeration = [], values = [] } = entry.element;
    return (entry.everything ??= entry.path + fold([description, ...enumeration, ...values.slice(0, 20)].join()));
  };
  return (query) => {
    const typed = query.trim().toLowerCase();
    if (!typed) return entries.toSorted((a, b) => b.score - a.score).map((entry) => entry.element);
    const whole = fold(typed);
    const words = typed
      .split(/[\s/]+/)
      .map(fold)
      .filter(Boolean);
    const holdsWords = (text) => words.length > 0 && words.every((word) => text.includes(word));
    const tests = [
      (entry) => entry.typed === typed,
      (entry) => whole && entry.name === whole,
      (entry) => (whole && entry.name.startsWith(whole)) || (entry.score >= LIKELY && holdsWords(entry.name)),
      (entry) => holdsWords(entry.name) || entry.typed.includes(typed),
      (entry) => holdsWords(entry.path),
      (entry) => holdsWords(everything(entry)),
    ];
    const tiers = tests.map(() => []);
    for (const entry of entries) tiers[tests.findIndex((test) => test(entry))]?.push(entry);
    const order = (a, b) => b.score - a.score || a.name.length - b.name.length;
    return tiers.flatMap((tier) => tier.sort(order)).map((entry) => entry.element);
  };
}

export const preview = ({ description, enumeration, values = [] }) =>
  [...new Set(enumeration?.length ? enumeration : values.slice(0, 40))].slice(0, 8).join(" · ") || description || "";

/**
 * Resolves to a path, or to undefined. `note(path)` gives a remark to show beside an element, `scores` maps some paths
 * to how likely they are, and `hint` is a line below the title.
 */
export function pickElement(title, elements, { note = () => "", scores = new Map(), hint, noun = "element" } = {}) {
  const search = searchOver(elements, scores);
  return dialog(title, (close) => {
    const row = (element) => {
      const remark = note(element.path);
      const kind = element.type !== "unknown" && h("small", element.type);
      const head = h(
        "div.line",
        pathLabel(element.path),
        remark && badge(remark),
        element.required && badge("required", "review"),
        kind,
        scores.has(element.path) && h("span", percent(scores.get(element.path))),
      );
      return h("div.row", head, h("small.line", h("span.clip", preview(element))));
    };
    const list = new List({
      label: title,
      rowHeight: 52,
      row,
      empty: () => emptyState("Nothing found", "No name, path, description or sample value holds those words."),
      onselect: () => input.setAttribute("aria-activedescendant", list.activeId),
      onactivate: (element) => close(element.path),
    });
    const total = h("small", { role: "status" });
    const filter = () => {
      list.show(search(input.value), 0);
      list.onselect();
      total.textContent = `${list.items.length.toLocaleString("en")} of ${count(elements.length, noun)}`;
    };
    const input = h("input", {
      role: "combobox",
      "aria-label": "Name, path or value",
      "aria-controls": list.id,
      "aria-expanded": "true",
      placeholder: "Type a name, a path or a value",
      autocomplete: "off",
      spellcheck: "false",
      oninput: filter,
      onkeydown: (event) => list.handleKey(event),
    });
    const onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing || !list.selected) return;
      event.preventDefault();
      close(list.selected.path);
    };
    filter();
    return h("div.stack.picker", { onkeydown }, hint && h("small.clip.hint", hint), input, list.node, total);
  });
}
