// The settings that make a schema a mediated one. Each change is stored at once.
import * as api from "../api.js";
import { ask } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { count, link } from "../ui/text.js";
import { badge, emptyState, field, pageHead } from "../ui/widgets.js";
import { describeConstraint, editConstraint, elementField, labelName } from "./constraints.js";

const SUGGESTIONS_SHOWN = 8;

const linesField = (label, name, lines = [], hint) =>
  field(label, h("textarea", { name, rows: 5 }, lines.join("\n")), hint);
const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

async function editSynonyms(_, group) {
  const answer = await ask(
    "Synonyms",
    linesField("Words or phrases that mean the same", "words", group, "One a line."),
    "Save",
  );
  return answer && linesOf(answer.words);
}

async function editRecogniser(schema, { label, words, pattern } = {}) {
  const labels = [label];
  const fields = [
    elementField("Element", schema, labels, 0),
    linesField("Its values are among these", "words", words, "One a line, in any letter case."),
    field(
      "Or they fit this pattern",
      h("input", { name: "pattern", value: pattern, placeholder: "[A-Z]{2}-[0-9]+" }),
      "A regular expression for a whole value.",
    ),
  ];
  const answer = await ask("Recogniser", fields, "Save");
  return answer && { label: labels[0], words: linesOf(answer.words), pattern: answer.pattern };
}

async function editGeneral(_, [name, below] = []) {
  const fields = [
    field("General label", h("input", { name: "name", value: name, required: true, placeholder: "credit" })),
    linesField(
      "The labels below it",
      "below",
      below,
      "One a line: an element's path, such as /course/credit, or another general label.",
    ),
  ];
  const answer = await ask("General label", fields, "Save");
  return answer && [answer.name, linesOf(answer.below)];
}

/** The lists of a domain: what to call them, one item in words, and the form for one. */
const LISTS = {
  constraints: {
    title: "Constraints",
    about: "What holds for every source. They apply to every method.",
    describe: (item) => [
      describeConstraint(item),
      item.weight === undefined ? badge("hard", "accept") : badge(`soft, weight ${item.weight}`),
    ],
    edit: editConstraint,
  },
  synonyms: {
    title: "Synonyms",
    about: "Words that mean the same in this domain.",
    describe: (group) => h("span", group.join(" = ")),
    edit: editSynonyms,
  },
  recognisers: {
    title: "Recognisers",
    about: "Tell an element by its values.",
    describe: ({ label, words = [], pattern }) => [
      labelName(label),
      words.length > 0 && h("small", count(words.length, "word")),
      pattern && h("code", pattern),
    ],
    edit: editRecogniser,
  },
  hierarchy: {
    title: "General labels",
    about: "The answer where the labels below one cannot be told apart.",
    describe: ([name, below]) => h("span", h("b", name), ` is above ${below.join(", ")}`),
    edit: editGeneral,
  },
};

export async function domainView({ parts: [id] }) {
  const schema = await api.schema(id, 20);
  const node = h("div.page");
  let domain, suggested;

  async function load() {
    domain = await api.domain(id);
    suggested = domain.revision ? await api.suggestions(id) : [];
    draw();
  }

  async function change(write) {
    try {
      await write;
    } catch (error) {
      if (error.status !== api.OUTDATED) throw error;
      await load();
      throw new Error(
        "Not saved: someone else changed this domain meanwhile. Their version is on show; make your change again.",
      );
    }
    await load();
  }

  const itemsOf = (key) => (key === "hierarchy" ? Object.entries(domain[key] ?? {}) : (domain[key] ?? []));
  const save = (key, items) =>
    change(
      api.putDomain(id, { ...domain, [key]: key === "hierarchy" ? Object.fromEntries(items) : items }, domain.revision),
    );

  function list([key, { title, about, describe, edit }]) {
    const items = itemsOf(key);
    const put = async (index) => {
      const item = await edit(schema, items[index]);
      if (item) await save(key, items.toSpliced(index, 1, item));
    };
    const row = (item, index) =>
      h(
        "li.line",
        describe(item),
        h("button.quiet.last", { onclick: () => put(index) }, "Edit"),
        h("button.quiet", { onclick: () => save(key, items.toSpliced(index, 1)) }, "Remove"),
      );
    const head = h(
      "div.line",
      h("div", h("h2", title), h("small", about)),
      h("button.last", { onclick: () => put(items.length) }, "Add"),
    );
    return h("section.card.settings", { "aria-label": title }, head, h("ul", items.map(row)));
  }

  function suggestions() {
    const adopt = (constraint) => save("constraints", [...itemsOf("constraints"), constraint]);
    const rows = suggested.map((item) =>
      h("li.line", describeConstraint(item), h("button.last", { onclick: () => adopt(item) }, "Make it hard")),
    );
    const rest = rows.splice(SUGGESTIONS_SHOWN);
    const about = rows.length
      ? "These hold in every confirmed mapping onto this schema."
      : "None yet. They come from the confirmed mappings onto this schema.";
    const more = rest.length > 0 && h("details", h("summary", `${rest.length} more`), h("ul", rest));
    return h(
      "section.card.settings",
      { "aria-label": "Suggestions" },
      h("div", h("h2", "Suggestions"), h("small", about)),
      h("ul", rows),
      more,
    );
  }

  async function drop() {
    const warning = h("p", "Its settings go. The schema and its mappings stay. You can undo this under History.");
    if (await ask(`Drop the domain ${id}?`, warning, "Drop", { danger: true }))
      await change(api.deleteDomain(id, domain.revision));
  }

  function draw() {
    const back = h("a.button", { href: link(["schemas", id]) }, "Show the schema");
    const [constraints, ...others] = Object.entries(LISTS).map(list);
    const create = h("button.primary", { onclick: () => save("constraints", []) }, "Make it a domain");
    fill(
      node,
      pageHead(
        `Domain ${id}`,
        "What you know about the sources that are matched onto this schema.",
        domain.revision > 0 && h("button.quiet", { onclick: drop }, "Drop"),
        back,
      ),
      domain.stale &&
        h("p.banner", `The schema no longer has ${domain.stale.join(", ")}. Settings about them have no effect.`),
      domain.revision
        ? h("div.columns", h("div.stack", constraints, others), h("div.stack", suggestions()))
        : emptyState(
            "This schema is not a domain",
            "A domain can have constraints, synonyms and recognisers, and every mapping onto it trains it.",
            create,
          ),
    );
  }
  await load();
  return node;
}
