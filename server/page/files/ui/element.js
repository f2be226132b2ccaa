// What is known of one element: its name, type, description and sample values.
import { fill, h } from "./dom.js";
import { count, nameOf, parentOf, trail } from "./text.js";
import { badge } from "./widgets.js";

const SHOWN_VALUES = 40;

const same = (value) => value.trim().toLowerCase();

/** [value, times], the most frequent first. An enumeration stands in for samples. */
export function distinctValues({ values = [], enumeration = [] }) {
  const times = new Map(enumeration.map((value) => [value, 0]));
  for (const value of values) times.set(value, (times.get(value) ?? 0) + 1);
  return [...times].sort((a, b) => b[1] - a[1]);
}

function samples(element, other, heading) {
  const values = distinctValues(element);
  const theirs = new Set(other ? distinctValues(other).map(([value]) => same(value)) : []);
  const shared = ([value]) => theirs.has(same(value));
  const both = values.filter(shared);
  const chip = (entry) => {
    const [value, times] = entry;
    return h(
      "li",
      { title: value },
      h(shared(entry) ? "mark.clip" : "span.clip", value),
      times > 1 && h("small", `×${times}`),
    );
  };
  const kind = element.enumeration?.length ? "allowed value" : "distinct sample";
  return [
    h(
      "h3",
      heading ?? count(values.length, kind),
      both.length > 0 && h("span.both", ` · ${both.length} on both sides`),
    ),
    h("ul.values", [...both, ...values.filter((entry) => !shared(entry))].slice(0, SHOWN_VALUES).map(chip)),
  ];
}

/** With no values to look at, an element is best told by what it holds, or by its neighbours. */
function relatives(element, schema) {
  const parent = element.leaf ? parentOf(element.path) : element.path;
  const family = parent ? schema.elements.filter(({ path }) => path !== element.path && parentOf(path) === parent) : [];
  if (!family.length) return h("h3", "No sample values");
  return [
    h("h3", element.leaf ? "No sample values. It lies beside" : `Holds ${count(family.length, "element")}`),
    h(
      "ul.values.names",
      family.slice(0, SHOWN_VALUES).map(({ path }) => h("li", h("span.clip", nameOf(path)))),
    ),
  ];
}

/** Values that `other` has too come first, and are marked. */
export function elementCard(caption, element, schema, other) {
  const parent = trail(parentOf(element.path));
  const type = element.declared_type || (element.type !== "unknown" && element.type);
  return h(
    "section.card.element",
    { "aria-label": caption },
    h("small.line", h("span.caption", caption), h("span.clip", { title: parent }, parent || schema.id)),
    h(
      "div.title",
      h("h2", nameOf(element.path)),
      type && badge(type),
      element.key && badge("key"),
      element.repeated && badge("repeats"),
      element.required && badge("required", "review"),
    ),
    h(
      "div.facts",
      { tabindex: 0 },
      element.description && h("p", element.description),
      h(
        "div.samples",
        element.values?.length || element.enumeration?.length ? samples(element, other) : relatives(element, schema),
      ),
    ),
  );
}

/** Shows another element's samples on the card of one that has none. */
export function borrowSamples(card, lender, other, name) {
  fill(card.querySelector(".samples"), samples(lender, other, `No samples of its own. These are of ${name}`));
}
