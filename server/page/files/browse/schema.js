// One stored schema: its elements, its mappings, what resembles it, and its versions.
import * as api from "../api.js";
import { ask, dialog, notify } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { elementCard } from "../ui/element.js";
import { count, link, trail, when } from "../ui/text.js";
import { Tree } from "../ui/tree.js";
import { fileButton, loadInto, meter, pageHead, searchBox, section, table } from "../ui/widgets.js";
import { mappingsTable } from "./mappings.js";
import { elementLink, schemaLink } from "./schemas.js";
import { store, summary } from "./upload.js";

const SIMILAR = 5;

function elementBrowser(schema, start) {
  const side = h("div.stack");
  const show = (element) => {
    const similar = h("div.card.flush");
    fill(side, elementCard("Element", element, schema), similar);
    loadInto(similar, "Searching…", async () => {
      const hits = await api.search({ schema: schema.id, path: element.path, limit: SIMILAR });
      const rows = hits.map((hit) => [elementLink(hit), hit.schema, meter(hit.score)]);
      return table(
        ["Similar elements", "Schema", "Likeness"],
        rows.length ? rows : [[h("small", "None is stored."), "", ""]],
      );
    });
  };
  const tree = new Tree(schema, {
    label: "Elements",
    tail: ({ leaf, type }) => leaf && type !== "unknown" && h("small", type),
    onselect: show,
  });
  tree.node.dataset.focus = "";
  // A list can scroll to a row only once it is in the document.
  requestAnimationFrame(() => tree.list.select(tree.rowOf(start) ?? 0));
  return h(
    "div.browser",
    h(
      "div.card.stack",
      searchBox("Filter the elements", (words) => tree.filter(words)),
      tree.node,
    ),
    side,
  );
}

async function showDiff(id, version) {
  const { added, removed, moved, changed } = await api.diff(id, version);
  const rows = [
    ...added.map((path) => [trail(path), "added"]),
    ...removed.map((path) => [trail(path), "removed"]),
    ...moved.map(({ from, to }) => [trail(from), `is now ${trail(to)}`]),
    ...changed.map(({ path, field, from, to }) => [trail(path), `${field}: ${from || "none"} → ${to || "none"}`]),
  ];
  await dialog(`What changed in version ${version}`, () =>
    rows.length ? table(["Element", "Change"], rows) : h("p", "Only the sample values."),
  );
}

function versionsTable(versions) {
  const cells = ({ id, version, time, elements }) => [
    String(version),
    when(time),
    elements.toLocaleString("en"),
    version > 1 && h("button.quiet", { onclick: () => showDiff(id, version) }, "What changed"),
  ];
  return h("div.card.flush", table(["Version", "Stored", "Elements", "Changes"], versions.toReversed().map(cells)));
}

function similarSchemas(id, hits) {
  const cells = ({ schema, score }) => [
    schemaLink(schema),
    meter(score),
    h("a", { href: link(["match", id, schema]) }, "Match onto it"),
  ];
  return h("div.card.flush", table(["Schema", "Likeness", "Action"], hits.map(cells)));
}

export async function schemaView({ parts: [id], query, reload }) {
  const [schema, versions, from, onto, similar] = await Promise.all([
    api.schema(id),
    api.versions(id),
    api.mappings({ source: id }),
    api.mappings({ target: id }),
    api.search({ schema: id, limit: SIMILAR }),
  ]);
  const { revision } = versions.at(-1);
  const mappings = [...from, ...onto];
  const attach = async (file) => {
    const { ignored = [] } = await api.attachSamples(id, file, revision);
    notify(
      `Added the samples.${ignored.length ? ` The schema lacks ${count(ignored.length, "element")} of the file.` : ""}`,
    );
    reload();
  };
  const forget = async () => {
    const warning = h(
      "p",
      `Its versions, its samples and ${count(mappings.length, "mapping")} go with it. This cannot be undone.`,
    );
    if (!(await ask(`Delete ${id}?`, warning, "Delete for good", { danger: true }))) return;
    await api.deleteSchema(id, revision);
    location.hash = link(["schemas"]);
  };
  return h(
    "div.page",
    pageHead(
      id,
      `${summary(schema)}${schema.masked ? " · shapes only" : ""}`,
      h("a.button.quiet", { href: link(["history"], { schema: id }) }, "Changes"),
      h("button.quiet", { onclick: forget }, "Delete"),
      fileButton("button", "Add samples", attach),
      fileButton("button", "New version", async (file) => (await store(file, {}, id)) && reload()),
      h("a.button", { href: link(["domains", id]) }, "Constraints"),
      h("a.button.primary", { href: link([], { target: id }) }, "Match onto it"),
    ),
    schema.notes?.map((note) => h("p.banner", note)),
    elementBrowser(schema, query.element),
    mappings.length > 0 && section("Mappings", mappingsTable(mappings)),
    h(
      "div.columns",
      section("Versions", versionsTable(versions)),
      similar.length > 0 && section("Similar schemas", similarSchemas(id, similar)),
    ),
  );
}
