// Who changed what and when, newest first, with undo.
import * as api from "../api.js";
import { notify } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { containing, link, trail, when } from "../ui/text.js";
import { emptyState, pageHead, searchBox, table } from "../ui/widgets.js";
import { describeConstraint } from "./constraints.js";
import { mappingLink } from "./mappings.js";
import { schemaLink } from "./schemas.js";

const PAGE = 200;
const LINES_SHOWN = 3;

const ACTIONS = {
  put_schema: "Stored",
  attach_samples: "Added samples",
  delete_schema: "Deleted",
  put_mapping: "Set the mapping",
  patch_mapping: "Decided",
  delete_mapping: "Forgot",
  put_domain: "Changed the domain",
  delete_domain: "Dropped the domain",
  undo: "Undid",
  retrain: "Retrained",
};

const sentences = ({ correspondences = [], rejected = [], unmatched = [], rules = {} } = {}) => [
  ...correspondences.map(({ source, target }) => `${trail(source)} → ${trail(target)}`),
  ...rejected.map(({ source, target }) => `${trail(source)} is not ${trail(target)}`),
  ...unmatched.map((source) => `${trail(source)} has no match`),
  ...Object.keys(rules).map((target) => `a rule for ${trail(target)}`),
];

/** The constraints that only the first domain has. */
function constraintsOnlyIn(domain, other) {
  const common = new Set(other?.constraints?.map((constraint) => JSON.stringify(constraint)));
  return (domain?.constraints ?? [])
    .filter((constraint) => !common.has(JSON.stringify(constraint)))
    .map(describeConstraint);
}

function details({ added, removed, domain_before, domain_after, version, erased }) {
  if (erased) return h("small", "Erased with its schema");
  const came = [...sentences(added), ...constraintsOnlyIn(domain_after, domain_before)];
  const went = [...sentences(removed), ...constraintsOnlyIn(domain_before, domain_after)];
  const lines = [...came, ...went.map((text) => h("del", text))].map((line) => h("div", line));
  const rest = lines.splice(LINES_SHOWN);
  return [
    lines,
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), rest),
    version > 0 && h("small", `Version ${version}`),
  ];
}

function subject({ schema, target, erased, action }) {
  if (erased || action === "delete_schema") return [schema, target].filter(Boolean).join(" → ");
  return target ? mappingLink(schema, target) : schema && schemaLink(schema);
}

const canUndo = ({ target, domain_before, domain_after, erased }) =>
  !erased && Boolean(target || domain_before || domain_after);

async function undo({ revision, schema, target }) {
  const present = await (target ? api.mapping(schema, target) : api.domain(schema));
  await api.undo(revision, present.revision);
  notify(`Undid change ${revision}.`);
}

export async function historyView({ query: { schema, target }, reload }) {
  const records = [];
  const body = h("div.card.flush");
  let passes = () => true;
  let next;

  const cells = (record) => [
    h("small", String(record.revision)),
    h("time", when(record.time)),
    record.who,
    [ACTIONS[record.action], record.undoes > 0 && ` change ${record.undoes}`],
    subject(record),
    details(record),
    canUndo(record) &&
      h(
        "button.quiet",
        { "aria-label": `Undo change ${record.revision}`, onclick: () => undo(record).then(reload) },
        "Undo",
      ),
  ];
  const text = (record) =>
    [
      record.who,
      ACTIONS[record.action],
      record.schema,
      record.target,
      ...sentences(record.added),
      ...sentences(record.removed),
    ].join(" ");
  const draw = () => {
    const found = records.filter((record) => passes(text(record)));
    const nothing = records.length
      ? ["Nothing found", `None of the last ${records.length} changes holds those words.`]
      : ["Nothing has happened yet", "Every change of the store will be listed here."];
    fill(
      body,
      found.length
        ? table(["No.", "When", "Who", "What", "Of", "Details", "Action"], found.map(cells))
        : emptyState(...nothing),
      next && h("button.quiet.more", { onclick: loadMore }, "Show older changes"),
    );
  };
  async function loadMore() {
    const after = next;
    const page = await api.history({ schema, target, after, limit: PAGE });
    if (after !== next) return;
    records.push(...page.items);
    next = page.next;
    draw();
  }
  await loadMore();

  const filter = searchBox("Filter by person, schema or element", (words) => {
    passes = containing(words);
    draw();
  });
  const scope = schema && `Of ${[schema, target].filter(Boolean).join(" → ")}`;
  return h(
    "div.page",
    pageHead(
      "History",
      scope ?? "Every change, newest first",
      scope && h("a.button", { href: link(["history"]) }, "Show all"),
    ),
    h("div.stack", filter, body),
  );
}
