// Files out of a mapping: the mapping itself, or data that it has converted.
import * as api from "../api.js";
import { dialog } from "../ui/dialogs.js";
import { h, saveFile } from "../ui/dom.js";
import { count, trail } from "../ui/text.js";
import { field, select, table } from "../ui/widgets.js";
import { confirmAll } from "./decisions.js";

const FORMATS = [
  { format: "csv", name: "CSV", ending: "csv", use: "A row for each decision, for a spreadsheet" },
  { format: "sssom", name: "SSSOM", ending: "sssom.tsv", use: "The standard for sharing mappings" },
  { format: "alignment", name: "Alignment RDF", ending: "rdf", use: "The format of the OAEI" },
  {
    format: "sql",
    name: "SQL view",
    ending: "sql",
    use: "Selects the target's columns from the source table",
    query: true,
  },
  { format: "dbt", name: "dbt model", ending: "dbt.sql", use: "The same query, for a dbt project", query: true },
];

const DIALECTS = { postgresql: "PostgreSQL", sqlite: "SQLite" };

/** An export holds decisions only, so say what it leaves out. */
function omissions(session, close) {
  const [accepted, open] = ["accept", "review"].map((status) => session.withStatus(status).length);
  const confirm = async () => {
    close();
    await confirmAll(session, "accept");
    exportDialog(session);
  };
  return (
    accepted + open > 0 &&
    h(
      "div.banner.line",
      `Only decisions are exported. Undecided: ${accepted} accepted, ${open} to review.`,
      accepted > 0 && h("button.last", { onclick: confirm }, "Confirm the accepted"),
    )
  );
}

export function exportDialog(session) {
  const problem = h("p.problem", { role: "alert" });
  const dialect = select(DIALECTS);
  const tableName = h("input", { placeholder: session.ids[0] });
  const download = async ({ format, ending, query }) => {
    problem.textContent = "";
    try {
      const options = query ? { dialect: dialect.value, table: tableName.value } : {};
      saveFile(
        await api.exportMapping(...session.ids, { format, ...options }),
        `${session.ids.join("_to_")}.${ending}`,
      );
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  const button = (entry) =>
    h("button.choice", { onclick: () => download(entry) }, h("b", entry.name), h("small", entry.use));
  return dialog("Export", (close) =>
    h(
      "div.stack.wide",
      h("div.choices", FORMATS.map(button)),
      h("div.columns", field("Database, for SQL and dbt", dialect), field("Source table, for SQL and dbt", tableName)),
      omissions(session, close),
      problem,
    ),
  );
}

/** Saves a data file with the target's columns, and reports the values that do not fit them. */
export async function convert(session, file) {
  const { csv, rows, violations } = await api.apply(...session.ids, file);
  saveFile(new Blob([csv], { type: "text/csv" }), `${session.ids[1]}.csv`);
  const cells = ({ target, problem, count: times, examples }) => [
    trail(target),
    problem,
    String(times),
    examples.map(({ row, value }) => h("div", h("code", value), h("small", ` row ${row}`))),
  ];
  await dialog(`Converted ${count(rows, "row")}`, () =>
    violations.length
      ? h("div.wide", table(["Target", "Problem", "Values", "Examples"], violations.map(cells)))
      : h("p", "Every value fits its target."),
  );
}
