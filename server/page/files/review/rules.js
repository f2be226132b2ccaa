// The rule by which a target's value is made from its sources.
import * as api from "../api.js";
import { ask } from "../ui/dialogs.js";
import { fill, h, uniqueId } from "../ui/dom.js";
import { distinctValues } from "../ui/element.js";
import { count, nameOf } from "../ui/text.js";
import { field, loadInto, pathLabel, select, table } from "../ui/widgets.js";
import { decide } from "./decisions.js";

const input = (value, attributes) => h("input", { value, ...attributes });

/** A list that the user can reorder. `sources` is changed in place. */
function orderEditor(sources) {
  const list = h("ol.stack");
  const raise = (index) => {
    sources.splice(index - 1, 2, sources[index], sources[index - 1]);
    draw();
    list.querySelector("button").focus();
  };
  const button = (index) => h("button.quiet.last", { type: "button", onclick: () => raise(index) }, "Move up");
  const draw = () =>
    fill(
      list,
      sources.map((path, index) => h("li.line", `${index + 1}.`, pathLabel(path), index > 0 && button(index))),
    );
  draw();
  return list;
}

async function valueMapEditor({ session, target, sources, rule }) {
  const allowed = session.targets.get(target).enumeration ?? [];
  const proposal =
    allowed.length && sources.length === 1 ? await api.valueMap(...session.ids, target) : { rule: {}, unmapped: [] };
  const seen = sources.flatMap((path) => distinctValues(session.sources.get(path)).map(([value]) => value));
  // A stored map stays as it is: a value that its author left out is not filled in again.
  const known = new Map(Object.entries(rule.values ?? proposal.rule.values ?? {}));
  const suggestions = uniqueId();
  const rows = [...new Set([...seen, ...known.keys(), ...proposal.unmapped])].map((value) => [
    h("code", value),
    input(known.get(value), { list: suggestions, "aria-label": `What ${value} becomes`, placeholder: "unchanged" }),
    () => value,
  ]);
  const another = input("", { "aria-label": "Another source value", placeholder: "Another value" });
  rows.push([
    another,
    input("", { list: suggestions, "aria-label": "What the other value becomes" }),
    () => another.value,
  ]);
  const entries = () => rows.map(([, to, from]) => [from(), to.value]).filter(([from, to]) => from && to);
  return {
    fields: [
      h(
        "div.card.flush.scrolls",
        table(
          ["Source value", "Becomes"],
          rows.map((row) => row.slice(0, 2)),
        ),
      ),
      h(
        "datalist",
        { id: suggestions },
        allowed.map((value) => h("option", { value })),
      ),
    ],
    read: () => ({ values: Object.fromEntries(entries()) }),
  };
}

/** For each kind: its name, a rule of it in words, and `edit`, which gives the form's fields and a way to read them. */
const KINDS = {
  concatenate: {
    name: "Join the sources",
    describe: ({ separator = " " }) => `Joined with “${separator}”`,
    edit({ sources, rule }) {
      const separator = input(rule.separator ?? " ");
      return {
        fields: [orderEditor(sources), field("Separator", separator)],
        read: () => ({ sources, separator: separator.value }),
      };
    },
  },
  first_non_empty: {
    name: "Take the first that is not empty",
    describe: () => "The first that is not empty",
    edit: ({ sources }) => ({ fields: orderEditor(sources), read: () => ({ sources }) }),
  },
  constant: {
    name: "A constant",
    describe: ({ value }) => `Always “${value}”`,
    edit({ rule }) {
      const value = input(rule.value);
      return { fields: field("Value", value), read: () => ({ value: value.value }) };
    },
  },
  date_format: {
    name: "Rewrite a date",
    describe: ({ from, to }) => `Date ${from} → ${to}`,
    edit({ session, sources, rule }) {
      const [from, to] = [
        input(rule.from, { required: true, placeholder: "%d/%m/%Y" }),
        input(rule.to ?? "%Y-%m-%d", { required: true }),
      ];
      const samples = sources.flatMap((path) => session.sources.get(path).values?.slice(0, 4) ?? []);
      const fields = [
        field("As the source writes it", from, samples.join(" · ")),
        field("As the target wants it", to, "%Y is the year, %m the month and %d the day."),
      ];
      return { fields, read: () => ({ from: from.value, to: to.value }) };
    },
  },
  value_map: {
    name: "Map values",
    describe: ({ values }) => `A map of ${count(Object.keys(values).length, "value")}`,
    edit: valueMapEditor,
  },
};

export const describeRule = (rule) => KINDS[rule.kind].describe(rule);

function likelyKind({ enumeration, type }, sources) {
  if (sources.length !== 1) return sources.length ? "concatenate" : "constant";
  if (enumeration?.length) return "value_map";
  return ["date", "datetime"].includes(type) ? "date_format" : "";
}

export async function editRule(session, target) {
  const matches = session.onto(target).filter(({ decision }) => decision === "confirmed");
  const stored = session.mapping.rules[target];
  const paths = matches.map((match) => match.source);
  const sources = [...new Set([...(stored?.sources ?? []).filter((path) => paths.includes(path)), ...paths])];
  const body = h("div.stack");
  const names = Object.fromEntries(Object.entries(KINDS).map(([kind, { name }]) => [kind, name]));
  const kinds = select(
    { "": "None: copy the value", ...names },
    stored?.kind ?? likelyKind(session.targets.get(target), sources),
  );

  let read;
  const show = () => {
    const kind = kinds.value;
    read = undefined;
    const build = async () => {
      const editor = await KINDS[kind]?.edit({ session, target, sources, rule: stored?.kind === kind ? stored : {} });
      if (kind === kinds.value) read = editor?.read;
      return editor?.fields;
    };
    loadInto(body, "Comparing the values…", build, {
      get aborted() {
        return kind !== kinds.value;
      },
    });
  };
  kinds.addEventListener("change", show);
  show();
  if (
    !(await ask(
      `Rule for ${nameOf(target)}`,
      [
        matches.length < session.onto(target).length &&
          h("p.banner", "A rule uses only confirmed sources. Some are still proposals."),
        field("Kind", kinds),
        body,
      ],
      "Save",
    ))
  )
    return;
  if (read)
    await decide(
      session,
      { rules: { [target]: { kind: kinds.value, ...read() } } },
      `Saved the rule for ${nameOf(target)}`,
    );
  else if (stored && !kinds.value)
    await decide(session, { withdraw_rules: [target] }, `Removed the rule for ${nameOf(target)}`);
}
