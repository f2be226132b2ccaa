// Constraints in words, and the form that writes one.
import { ask } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { pickElement } from "../ui/picker.js";
import { nameOf, trail } from "../ui/text.js";
import { field, pathLabel, select } from "../ui/widgets.js";

const one = ([label]) => ({ label });
const nesting = ([inner, outer]) => ({ inner, outer });
const several = (labels) => ({ labels });

/** For each kind: its sentence with A and B for the elements, and how its JSON names them. */
const KINDS = {
  frequency: ["A is matched a given number of times", one],
  nested: ["A lies inside B", nesting],
  not_nested: ["A does not lie inside B", nesting],
  contiguous: ["A is next to B", several],
  proximity: ["A is near B", several],
  exclusive: ["A and B are not both matched", several],
  numeric: ["A holds numbers", one],
  textual: ["A holds text", one],
  key: ["A never repeats a value", one],
  determines: ["A determines B", (labels) => ({ labels: labels.slice(0, -1), dependent: labels.at(-1) })],
};

const labelsOf = ({ label, inner, outer, labels = [], dependent }) =>
  [label, inner, outer, ...labels, dependent].filter(Boolean);

function times({ min = 0, max }) {
  const often = (number) => ({ 1: "once", 2: "twice" })[number] ?? `${number} times`;
  if (max === undefined) return `at least ${often(min)}`;
  if (min === max) return `exactly ${often(min)}`;
  return min ? `${min} to ${max} times` : `at most ${often(max)}`;
}

export const labelName = (path) => h("b", { title: trail(path) }, nameOf(path));

export function describeConstraint(constraint) {
  const names = labelsOf(constraint).map(labelName);
  const sentence = KINDS[constraint.kind][0].replace("a given number of times", times(constraint));
  const slots = {
    A: names.slice(0, Math.max(1, names.length - 1)).map((name, index) => [index > 0 && " with ", name]),
    B: names.at(-1),
  };
  return h(
    "span",
    sentence.split(/\b([AB])\b/).map((part) => slots[part] ?? part),
  );
}

/** A form's field for one element. `labels[index]` holds its path. */
export function elementField(title, schema, labels, index) {
  // The hidden text makes the browser insist on a choice.
  const chosen = h("input.unseen", { required: true, tabindex: -1, "aria-hidden": "true" });
  const show = () => {
    chosen.value = labels[index] ?? "";
    fill(button, labels[index] ? pathLabel(labels[index]) : "Choose an element");
  };
  const onclick = async () => {
    labels[index] = (await pickElement(title, schema.elements)) ?? labels[index];
    show();
  };
  const button = h("button.chooser", { type: "button", onclick });
  show();
  return field(title, [button, chosen]);
}

/** Resolves to the edited constraint, or to undefined. */
export async function editConstraint(schema, constraint = { kind: "frequency", max: 1 }) {
  const labels = labelsOf(constraint);
  const kinds = select(
    Object.fromEntries(Object.entries(KINDS).map(([kind, [sentence]]) => [kind, sentence])),
    constraint.kind,
    { name: "kind" },
  );
  const number = (name, attributes) =>
    h("input", { type: "number", name, min: 0, value: constraint[name], ...attributes });
  const body = h("div.stack");
  let size;
  const draw = (wanted) => {
    const kind = kinds.value;
    size = KINDS[kind][1] === one ? 1 : kind === "determines" ? Math.max(2, wanted) : 2;
    const title = (index) => (index > 0 && index === size - 1 ? "B" : "A");
    fill(
      body,
      Array.from({ length: size }, (_, index) => elementField(title(index), schema, labels, index)),
      kind === "determines" && h("button.quiet", { type: "button", onclick: widen }, "A is one more element"),
      kind === "frequency" && h("div.columns", field("At least", number("min")), field("At most", number("max"))),
      field(
        "Weight",
        number("weight", { step: "any", required: kind === "proximity" }),
        "With none, the constraint is hard: no proposal breaks it. With one, breaking it costs so much: 1 is mild, 5 is strong.",
      ),
    );
  };
  function widen() {
    labels.splice(size - 1, 0, undefined);
    draw(size + 1);
  }
  kinds.addEventListener("change", () => draw(2));
  draw(labels.length);
  const answer = await ask("Constraint", [field("In every source, what matches…", kinds), body], "Save");
  if (!answer) return undefined;
  const { kind, ...numbers } = answer;
  const given = Object.entries(numbers).filter(([, text]) => text !== "");
  return {
    kind,
    ...KINDS[kind][1](labels.slice(0, size)),
    ...Object.fromEntries(given.map(([name, text]) => [name, Number(text)])),
  };
}
