// The stored mappings.
import * as api from "../api.js";
import { ask, notify } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { count, link } from "../ui/text.js";
import { badge, emptyState, field, fileButton, filteredTable, pageHead, table } from "../ui/widgets.js";

const HEADINGS = ["Mapping", "Confirmed", "Rejected", "No match"];

export const mappingLink = (source, target) =>
  h("a", { href: link(["match", source, target]) }, `${source} → ${target}`);

const cells = ({ source, target, correspondences, rejected, unmatched, stale }) => [
  h("div.line", mappingLink(source, target), stale > 0 && badge(`${stale} stale`, "review")),
  ...[correspondences, rejected, unmatched].map(String),
];

export const mappingsTable = (mappings) => h("div.card.flush", table(HEADINGS, mappings.map(cells)));

async function importFile(file, reload) {
  const ids = h(
    "datalist",
    { id: "schema-ids" },
    (await api.schemas()).map(({ id }) => h("option", { value: id })),
  );
  const input = (name) => h("input", { name, list: ids.id, required: true, autocomplete: "off" });
  const fields = [
    h("p", "CSV, SSSOM or Alignment RDF. Its decisions are added to the stored ones."),
    field("Source schema", input("source")),
    field("Target schema", input("target")),
    ids,
  ];
  const { source, target } = (await ask(`Import ${file.name}`, fields, "Import")) ?? {};
  if (!source) return;
  const { correspondences, notes } = await api.importMapping(
    source,
    target,
    file,
    (await api.mapping(source, target)).revision,
  );
  notify(`${source} → ${target} now has ${count(correspondences.length, "confirmed pair")}. ${notes.join(" ")}`, {
    error: notes.length > 0,
  });
  reload();
}

export async function mappingsView({ reload }) {
  const items = (await api.mappings()).sort((a, b) => b.revision - a.revision);
  const forget = async ({ source, target, revision }) => {
    const warning = h("p", "The matcher unlearns its decisions. You can undo this under History.");
    if (!(await ask(`Forget ${source} → ${target}?`, warning, "Forget", { danger: true }))) return;
    await api.deleteMapping(source, target, revision).finally(reload);
  };
  return h(
    "div.page",
    pageHead(
      "Mappings",
      `${count(items.length, "mapping")}, the last changed first`,
      fileButton("button", "Import a file", (file) => importFile(file, reload)),
    ),
    items.length
      ? filteredTable({
          label: "Filter by source or target",
          headings: [...HEADINGS, "Action"],
          items,
          text: ({ source, target }) => `${source} ${target}`,
          cells: (item) => [...cells(item), h("button.quiet", { onclick: () => forget(item) }, "Forget")],
        })
      : emptyState(
          "No mappings yet",
          "A mapping starts with your first decision on a match.",
          h("a.button.primary", { href: "#/" }, "Match two schemas"),
        ),
  );
}
