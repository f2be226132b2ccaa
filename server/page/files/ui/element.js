// What is known of one element: its name, type, description and sample values.
import { fill, h } from "./dom.js";
import { count, nameOf, parentOf, trail } from "./text.js";
import { badge } from "./widgets.js";

const SHOWN_VALUES = 40;

/** " Leeds" is "leeds", and "64.0" is "64". */
const same = (value) => value.toLowerCase().replace(/^\s+|\s+$|(?<=^-?\d+)\.0+$/g, "");

/** [value, times], the most frequent first. An enumeration stands in for samples. */
export function distinctValues({ values = [], enumeration = [] }) {
  const times = new Map(enumeration.map((value) => [value, 0]));
  for (const value of values) times.set(value, (times.get(value) ?? 0) + 1);
  return [...times].sort((a, b) => b[1] - a[1]);
}

const brief = new Intl.NumberFormat("en", { maximumFractionDigits: 3, useGrouping: false });

/** ", from 3 to 80" for numbers that are too many to take in at a glance. */
function range({ type }, values) {
  const numbers = values.map(([value]) => Number(value)).filter(Number.isFinite);
  if (!["integer", "decimal"].includes(type) || numbers.length < 5) return "";
  return `, from ${brief.format(Math.min(...numbers))} to ${brief.format(Math.max(...numbers))}`;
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
      range(element, values),
      both.length > 0 && h("span.both", ` · ${both.length} on both sides`),
    ),
    h("ul.values", [...both, ...values.filter((entry) => !shared(entry))].slice(0, SHOWN_VALUES).map(chip)),
  ];
}

/** What an inner element holds, or what a leaf lies beside. */
export function familyOf({ path, leaf }, schema) {
  const parent = leaf ? parentOf(path) : path;
  return parent ? schema.elements.map((other) => other.path).filter((p) => p !== path && parentOf(p) === parent) : [];
}

/** With no values to look at, an element is best told by its family. */
function relatives(element, schema, joined) {
  const family = familyOf(element, schema);
  if (!family.length) return h("h3", "No sample values");
  const both = family.filter((path) => joined.has(path));
  const chip = (path) => h("li", h(joined.has(path) ? "mark.clip" : "span.clip", nameOf(path)));
  return [
    h(
      "h3",
      `${element.leaf ? "No sample values. Lies beside" : "Holds"} ${count(family.length, "element")}`,
      both.length > 0 && h("span.both", ` · ${both.length} matched across`),
    ),
    h("ul.values.names", [...both, ...family.filter((path) => !joined.has(path))].slice(0, SHOWN_VALUES).map(chip)),
  ];
}

/** Values that `other` has too come first, and are marked. So are the relatives whose paths are in `joined`. */
export function elementCard(caption, element, schema, other, joined = new Set()) {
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
        element.values?.length || element.enumeration?.length
          ? samples(element, other)
          : relatives(element, schema, joined),
      ),
    ),
  );
}

/** Shows these samples on a card, in place of what it has. */
export function replaceSamples(card, element, other, heading) {
  fill(card.querySelector(".samples"), samples(element, other, heading));
}
