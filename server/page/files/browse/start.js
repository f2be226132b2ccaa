// Where a match starts: a source and a target, each a file or a stored schema.
import * as api from "../api.js";
import { fill, h } from "../ui/dom.js";
import { pickElement, preview } from "../ui/picker.js";
import { count, link, when } from "../ui/text.js";
import { fileButton, loading, pathLabel, section } from "../ui/widgets.js";
import { mappingsTable } from "./mappings.js";
import { askHowToRead, store, summary } from "./upload.js";

const PREVIEW_ROWS = 6;
const PREVIEW_VALUES = 8;
const RECENT = 5;

async function pickStored() {
  const entry = ({ id, format, elements, time }) => ({
    path: `/${id}`,
    type: format,
    description: `${count(elements, "element")} · ${when(time)}`,
  });
  return (await pickElement("Stored schemas", (await api.schemas()).map(entry), { noun: "schema" }))?.slice(1);
}

/** One side of the match. A file is only read here; it is stored when the match starts. */
class Slot {
  #reads = 0;

  constructor(title, hint, { anyStored, onchange }) {
    Object.assign(this, { title, hint, anyStored, onchange });
    this.node = h("section.card.slot", { "aria-label": title });
    this.node.addEventListener("dragover", () => this.node.classList.add("over"));
    for (const type of ["dragleave", "drop"])
      this.node.addEventListener(type, () => this.node.classList.remove("over"));
    this.#draw();
  }

  useFile(file, options = {}) {
    return this.#read({ file, options }, api.inspect(file, { ...options, masked: undefined, values: PREVIEW_VALUES }));
  }

  useStored(id) {
    return id && this.#read({ id }, api.schema(id, PREVIEW_VALUES));
  }

  /** Resolves to the id, or to undefined if the user backs out. */
  async store() {
    return (this.choice.id ??= await store(this.choice.file, this.choice.options));
  }

  async #read(choice, reading) {
    const turn = ++this.#reads;
    this.schema = undefined;
    this.onchange();
    fill(this.node, loading(`Reading ${choice.file?.name ?? choice.id}…`));
    const outcome = await reading.then(
      (schema) => ({ schema }),
      (error) => ({ error }),
    );
    if (turn !== this.#reads) return;
    Object.assign(this, { choice, schema: outcome.schema });
    this.#draw(outcome.error);
    this.onchange();
  }

  async #readAgain() {
    const { file, options } = this.choice;
    const changed = await askHowToRead(file, options, this.schema?.guessed);
    if (changed) await this.useFile(file, changed);
  }

  #contents() {
    const leaves = this.schema.elements.filter(({ leaf }) => leaf);
    const row = (element) => h("li.columns", pathLabel(element.path), h("small.clip", preview(element)));
    return [
      h("small", summary(this.schema)),
      this.schema.notes?.map((note) => h("p.banner", note)),
      h("ul.glance", leaves.slice(0, PREVIEW_ROWS).map(row)),
      leaves.length > PREVIEW_ROWS && h("small", `and ${leaves.length - PREVIEW_ROWS} more`),
    ];
  }

  #draw(error) {
    const { choice, schema } = this;
    this.node.classList.toggle("filled", Boolean(schema));
    fill(
      this.node,
      h("small.caption", this.title),
      choice
        ? h(
            "div.contents",
            h("h2", choice.file?.name ?? choice.id),
            schema ? this.#contents() : h("p.problem", { role: "alert" }, error.message),
          )
        : h("div.empty", h("h2", "Drop a file here"), h("p", this.hint)),
      h(
        "div.buttons",
        fileButton("button", "Choose a file", (file) => this.useFile(file)),
        this.anyStored &&
          h("button", { onclick: async () => this.useStored(await pickStored()) }, "Use a stored schema"),
        choice?.file && h("button.quiet", { onclick: () => this.#readAgain() }, "How to read it"),
      ),
    );
  }
}

export async function startView({ query, signal }) {
  const [{ schemas }, mappings] = await Promise.all([api.statistics(), api.mappings()]);
  const ready = () => slots.every((slot) => slot.schema);
  const start = async () => {
    go.disabled = true;
    try {
      const source = await slots[0].store();
      const target = source && (await slots[1].store());
      if (target && !signal.aborted) location.hash = link(["match", source, target]);
    } finally {
      go.disabled = false;
    }
  };
  const go = h("button.primary.large", { disabled: true, onclick: start }, "Match");
  const onchange = () => {
    go.disabled = !ready();
    go.focus();
  };
  const slots = [
    new Slot("Source", "The data that you have.", { anyStored: schemas > 0, onchange }),
    new Slot("Target", "The shape that it should take.", { anyStored: schemas > 0, onchange }),
  ];
  slots[0].useStored(query.source);
  slots[1].useStored(query.target);

  const ondrop = async ({ dataTransfer, target }) => {
    const files = [...dataTransfer.files];
    if (files.length > 2) throw new Error("Drop one file or two. A schema in several files goes in a ZIP.");
    if (files.length === 2) {
      await Promise.all(slots.map((slot, index) => slot.useFile(files[index])));
      if (ready()) await start();
    } else if (files.length) {
      await (slots.find(({ node }) => node.contains(target)) ?? slots.find(({ schema }) => !schema))?.useFile(files[0]);
    }
  };
  window.addEventListener("drop", ondrop, { signal });
  const swap = () => {
    if (!ready()) return;
    const choices = slots.map(({ choice }) => choice).reverse();
    choices.forEach(({ file, options, id }, index) =>
      id ? slots[index].useStored(id) : slots[index].useFile(file, options),
    );
  };

  const recent = mappings.toSorted((a, b) => b.revision - a.revision).slice(0, RECENT);
  return h(
    "div.page",
    h(
      "header.hero",
      h("h1", "Match two schemas"),
      h("p", "Tables, XML, JSON, SQL, XSD, OpenAPI and more. Every decision you make teaches the next match."),
    ),
    h(
      "div.slots",
      slots[0].node,
      h("button.quiet", { "aria-label": "Swap the two", title: "Swap the two", onclick: swap }, "⇄"),
      slots[1].node,
    ),
    h("div.hero", go),
    recent.length > 0 && section("Go on with", mappingsTable(recent)),
  );
}
