// Reading a file as a schema, and storing it.
import * as api from "../api.js";
import { ask } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { count, when } from "../ui/text.js";
import { checkbox, field } from "../ui/widgets.js";

const READING_OPTIONS = {
  format: "Format",
  delimiter: "Delimiter",
  header_row: "Header row (0 for none)",
  encoding: "Encoding",
  root: "Only this table, sheet or type",
  main: "Main file of a ZIP",
};

const visible = (value) => (value === "\t" ? "tab" : value);

/** "csv · 12 elements · delimiter ;" */
export function summary({ format, elements, guessed = {} }) {
  const guesses = Object.entries(guessed).map(
    ([name, value]) => `${name.replace("_", " ")} ${name === "delimiter" ? `“${visible(value)}”` : value}`,
  );
  return [format, count(elements.length, "element"), ...guesses].filter(Boolean).join(" · ");
}

/** Resolves to the options that override the importer's guesses, or to undefined. */
export function askHowToRead(file, options, guessed = {}) {
  const input = ([name, label]) =>
    field(label, h("input", { name, value: options[name], placeholder: visible(guessed[name]) }));
  const masked = checkbox("Store only the shapes of the values, not the values", {
    name: "masked",
    value: "true",
    checked: Boolean(options.masked),
  });
  return ask(
    `How to read ${file.name}`,
    [
      h("small", "What you leave empty is guessed."),
      h("div.columns", Object.entries(READING_OPTIONS).map(input)),
      masked,
    ],
    "Read again",
  );
}

const idFor = (filename) =>
  filename
    .replace(/(\.mkb|\.schema)?\.[^.]*$/i, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, " ")
    .replace(/^[. ]+| $/g, "")
    .replaceAll(" ", "_")
    .slice(0, 200) || "schema";

/** Resolves to the schema's id, or to undefined. A stored schema gets a new version only if the user says so. */
export async function store(file, options = {}, id = idFor(file.name)) {
  const latest = (await api.versions(id)).at(-1);
  if (latest) {
    const name = h("input", { name: "id", value: id, required: true, pattern: "[\\w.\\-]{1,200}" });
    const answer = await ask(
      `“${id}” is already stored`,
      [
        h(
          "p",
          `It has ${count(latest.elements, "element")} and dates from ${when(latest.time)}. Keep the name, and ${file.name} becomes its next version, with the decisions that still fit. Give another name to keep both.`,
        ),
        field("Name", name, "Letters, digits, dots, hyphens and underscores."),
      ],
      "Store",
    );
    if (answer?.id !== id) return answer && store(file, options, answer.id);
  }
  await api.putSchema(id, file, options, latest?.revision ?? 0);
  return id;
}
