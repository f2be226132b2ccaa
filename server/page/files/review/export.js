// Files out of a mapping: the mapping itself, or data that it has converted.
import * as api from "../api.js";
import { ask, dialog } from "../ui/dialogs.js";
import { fill, h, saveFile } from "../ui/dom.js";
import { count, nameOf, parentOf, trail } from "../ui/text.js";
import { field, select, table } from "../ui/widgets.js";
import { bulkButton } from "./decisions.js";

const FORMATS = [
  { format: "csv", name: "CSV", use: "A row for each decision, for a spreadsheet" },
  { format: "sssom", name: "SSSOM", use: "The standard for sharing mappings" },
  { format: "alignment", name: "Alignment RDF", use: "The format of the OAEI" },
  {
    format: "sql",
    name: "SQL view",
    use: "Selects the target's columns from the source table",
    query: true,
  },
  { format: "dbt", name: "dbt model", use: "The same query, for a dbt project", query: true },
];

/** Exports and conversions follow decisions only, so say what is still undecided. Null if nothing is. */
export function undecided(session) {
  const [accepted, unmatched, open] = ["accept", "none", "review"].map((status) => session.withStatus(status).length);
  if (accepted + unmatched + open === 0) return null;
  const text = `Only decisions count here. Undecided: ${open} to review, ${accepted} accepted, ${unmatched} with no match.`;
  return h("div.banner.buttons", h("span", text), bulkButton(session, "accept"), bulkButton(session, "none"));
}

/** The field for the table to fill, where the target has several. */
function targetTableField(session) {
  const tables = session.target.elements
    .filter(({ path, leaf }) => !leaf && !parentOf(path))
    .map(({ path }) => nameOf(path));
  const choices = { "": "The one that is mapped", ...Object.fromEntries(tables.map((name) => [name, name])) };
  return tables.length > 1 && field("Target table to fill", select(choices, "", { name: "target_table" }));
}

export async function exportDialog(session) {
  const problem = h("p.problem", { role: "alert" });
  const reminder = h("div", undecided(session));
  const sourceTable = field(
    "Source table, for SQL and dbt",
    h("input", { name: "table", placeholder: "As in the schema" }),
  );
  const options = h(
    "form.columns",
    { onsubmit: (event) => event.preventDefault() },
    sourceTable,
    targetTableField(session),
  );
  const download = async ({ format, query }) => {
    problem.textContent = "";
    try {
      if (!session.mapping.revision) throw new Error("Nothing is decided yet, so there is nothing to export.");
      saveFile(
        await api.exportMapping(...session.ids, { format, ...(query && Object.fromEntries(new FormData(options))) }),
      );
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  const button = (entry) =>
    h("button.choice", { onclick: () => download(entry) }, h("b", entry.name), h("small", entry.use));
  const remind = () => fill(reminder, undecided(session));
  session.addEventListener("change", remind);
  await dialog("Export", () => h("div.stack.wide", h("div.choices", FORMATS.map(button)), options, reminder, problem));
  session.removeEventListener("change", remind);
}

/** Saves a data file with the target's columns, and reports the values that do not fit them. */
export async function convert(session, file) {
  const choice = targetTableField(session);
  const options = choice ? await ask(`Convert ${file.name}`, choice, "Convert") : {};
  if (!options) return;
  const { csv, rows, violations, notes } = await api.apply(...session.ids, file, options);
  saveFile(new File([csv], `${session.ids[1]}.csv`));
  const cells = ({ target, problem, count: times, examples }) => [
    trail(target),
    problem,
    String(times),
    examples.map(({ row, value }) => h("div", h("code", value), h("small", ` row ${row}`))),
  ];
  const misfits = table(["Target", "Problem", "Values", "Examples"], violations.map(cells));
  await dialog(`Converted ${count(rows, "row")}`, () =>
    h(
      "div.stack.wide",
      violations.length ? misfits : h("p", "Every value fits its target."),
      notes.map((note) => h("p.banner", note)),
    ),
  );
}
