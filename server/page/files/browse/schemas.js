// The stored schemas, and the search over their elements.
import * as api from "../api.js";
import { h } from "../ui/dom.js";
import { count, link, when } from "../ui/text.js";
import { badge, emptyState, fileButton, filteredTable, meter, pageHead, pathLabel, table } from "../ui/widgets.js";
import { store } from "./upload.js";

const HITS = 100;

export const schemaLink = (id) => h("a", { href: link(["schemas", id]) }, id);

export const elementLink = ({ schema, path }) =>
  h("a", { href: link(["schemas", schema], { element: path }) }, pathLabel(path));

export async function schemasView() {
  const items = await api.schemas();
  const add = async (file) => {
    const id = await store(file);
    if (id) location.hash = link(["schemas", id]);
  };
  const cells = ({ id, domain, masked, format, elements, version, time }) => [
    h("div.line", schemaLink(id), domain && badge("domain", "accept"), masked && badge("shapes only")),
    format,
    elements.toLocaleString("en"),
    String(version),
    when(time),
  ];
  const headings = ["Schema", "Format", "Elements", "Version", "Stored"];
  return h(
    "div.page",
    pageHead("Schemas", `${count(items.length, "schema")} stored`, fileButton("button.primary", "Add a file", add)),
    items.length
      ? filteredTable({
          label: "Filter by name or format",
          headings,
          items,
          text: ({ id, format }) => `${id} ${format}`,
          cells,
        })
      : emptyState("No schemas yet", "Add a file here, or drop two on the Match page."),
  );
}

export async function searchView({ query: { words = "" } }) {
  const hits = await api.search({ words, limit: HITS });
  const cells = (hit) => [elementLink(hit), schemaLink(hit.schema), meter(hit.score)];
  return h(
    "div.page",
    pageHead(`Elements like “${words}”`, hits.length === HITS ? `The best ${HITS}` : `${hits.length} found`),
    hits.length
      ? h("div.card.flush", table(["Element", "Schema", "Likeness"], hits.map(cells)))
      : emptyState("Nothing found", "No stored element is named like that. Try another word."),
  );
}
