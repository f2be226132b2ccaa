// The review of one pair of schemas: its heading, its progress and its tabs.
import { ask, notify } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";
import { count, link } from "../ui/text.js";
import { checkbox, field, keyButton, loadInto, select } from "../ui/widgets.js";
import { settleClash } from "./decisions.js";
import { exportDialog } from "./export.js";
import { matrixTab } from "./matrix.js";
import { outputTab } from "./output.js";
import { queueTab } from "./queue.js";
import { Session } from "./session.js";
import { treesTab } from "./trees.js";

const TABS = new Map([
  ["list", { name: "List", build: queueTab }],
  ["trees", { name: "Trees", build: treesTab }],
  ["matrix", { name: "Matrix", build: matrixTab }],
  ["output", { name: "Output", build: outputTab }],
]);

const METHODS = {
  auto: "auto: all the evidence, calibrated",
  basic: "basic: these two schemas only",
  mkb: "mkb: interpretation vectors",
  combination: "combination: basic and mkb",
  lsd: "lsd: onto a domain",
};

const optionsOf = ({ method, precision, one_to_one }) => ({
  method,
  precision: precision ? Number(precision) / 100 : undefined,
  one_to_one: Boolean(one_to_one),
});

async function changeOptions(ids, { method = "auto", precision = 97, one_to_one }) {
  const level = h("input", {
    type: "number",
    name: "precision",
    min: 50,
    max: 100,
    step: "any",
    value: precision,
    required: true,
  });
  const fields = [
    field("Method", select(METHODS, method, { name: "method" })),
    field("Precision, in percent", level, "So many of the pairs that are accepted without review must be right."),
    checkbox("At most one source for each target, and one target for each source", {
      name: "one_to_one",
      checked: Boolean(one_to_one),
    }),
    h(
      "p",
      h("a", { href: link(["match", ...ids.toReversed()]) }, "Match the other way round"),
      " · ",
      h("a", { href: link(["domains", ids[1]]) }, "Edit the target's constraints"),
    ),
  ];
  const answer = await ask("How to match", fields, "Match again");
  if (answer) location.hash = link(["match", ...ids], answer);
}

function progress(session) {
  const sizes = ["confirmed", "accept", "none", "review"].map((status) => [status, session.withStatus(status).length]);
  const total = sizes.reduce((sum, [, size]) => sum + size, 0);
  const left = sizes.at(-1)[1];
  return [
    h(
      "span.track",
      sizes.map(([status, size]) => h("i", { class: status, style: { width: `${(100 * size) / total}%` } })),
    ),
    h("small", left ? `${left} of ${total} to review` : "Nothing to review", session.busy && " · saving…"),
  ];
}

function warnings({ answer, mapping, source, target }) {
  const texts = [
    ...[source, target].flatMap(({ id, notes = [] }) => notes.map((note) => `${id}: ${note}`)),
    mapping.stale.length > 0 &&
      `${count(mapping.stale.length, "decision")} from an earlier version no longer fit: see Output.`,
    !answer.proven_best &&
      "The search ran out of time: the proposal breaks no hard constraint, but a better one may exist.",
    answer.unchecked.length > 0 &&
      `The source has no sample records, so ${count(answer.unchecked.length, "constraint")} went unchecked.`,
  ];
  return texts.filter(Boolean).map((text) => h("p.banner", text));
}

export async function workspaceView({ parts: ids, query, signal }) {
  const session = await Session.open(...ids, optionsOf(query), settleClash);
  const [status, banners, tabs, body] = [
    h("div.line"),
    h("div.banners"),
    h("nav", { "aria-label": "Views" }),
    h("div.tab"),
  ];

  let leaving;
  function showTab(id) {
    leaving?.abort();
    leaving = new AbortController();
    const here = AbortSignal.any([signal, leaving.signal]);
    const address = (tab) => link(["match", ...ids], { ...query, tab });
    if (!signal.aborted) history.replaceState(null, "", address(id));
    // A new address would start a new session, and lose what can be undone.
    const follow = (tab) => (event) => {
      event.preventDefault();
      showTab(tab);
    };
    const anchor = ([tab, { name }]) =>
      h(
        "a",
        {
          href: address(tab),
          "aria-current": tab === id && "page",
          "aria-keyshortcuts": name[0],
          onclick: follow(tab),
        },
        name,
      );
    fill(tabs, [...TABS].map(anchor));
    loadInto(body, "Scoring every pair…", async () => TABS.get(id).build(session, here, () => showTab("list")), here);
  }
  showTab(TABS.has(query.tab) ? query.tab : "list");

  const draw = () => {
    fill(status, progress(session));
    fill(banners, warnings(session));
  };
  draw();
  session.addEventListener("change", draw);
  session.addEventListener("failure", ({ detail }) =>
    notify(`The list is out of date. ${detail.message}`, { error: true }),
  );
  window.addEventListener("beforeunload", (event) => session.busy && event.preventDefault(), { signal });
  const tabKeys = Object.fromEntries([...TABS.keys()].map((id) => [id[0], () => showTab(id)]));
  bindKeys({ ...tabKeys, e: () => exportDialog(session) }, signal);

  const [source, target] = ids.map((id) => h("a.clip", { href: link(["schemas", id]) }, id));
  return [
    h(
      "header.workspace",
      h("h1", source, h("span", " → "), target),
      tabs,
      status,
      h(
        "div.buttons.last",
        h("a.button.quiet", { href: link(["history"], { schema: ids[0], target: ids[1] }) }, "Changes"),
        h("button.quiet", { onclick: () => changeOptions(ids, query) }, `Method: ${query.method ?? "auto"}`),
        keyButton("button", "Export", "E", () => exportDialog(session)),
      ),
    ),
    banners,
    body,
  ];
}
