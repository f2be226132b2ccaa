// The mapping from the target's side: where each target gets its value, and what still stands in the way.
import { fill, h } from "../ui/dom.js";
import { bindKeys, once } from "../ui/keys.js";
import { pickElement } from "../ui/picker.js";
import { count, nameOf, trail } from "../ui/text.js";
import { badge, emptyState, fileButton, pageHead, pathLabel, section, table } from "../ui/widgets.js";
import { confirmAlso, undo } from "./decisions.js";
import { convert, undecided } from "./export.js";
import { describeRule, editRule } from "./rules.js";

const STALE_REASONS = {
  source_gone: "The source element is gone",
  target_gone: "The target element is gone",
  source_type: "The source's type changed",
  target_type: "The target's type changed",
  target_grew: "The target has new elements",
};

function obstacle(session, { path, required, enumeration = [] }) {
  const matches = session.onto(path);
  if (matches.some(({ decision }) => decision === "review")) return "needs review";
  if (matches.some(({ decision }) => decision === "accept")) return "not confirmed";
  if (session.mapping.rules[path]) return "";
  if (matches.length > 1) return "several sources, no rule";
  if (!matches.length) return required ? "required, but unfilled" : "";
  const allowed = new Set(enumeration);
  const values = session.sources.get(matches[0].source).values ?? [];
  return allowed.size > 0 && values.some((value) => !allowed.has(value)) ? "values need a map" : "";
}

function staleDecisions({ stale }) {
  const cells = ({ kind, source = "", target = "", reason }) => [
    kind,
    trail(source),
    trail(target),
    STALE_REASONS[reason],
  ];
  return (
    stale.length > 0 &&
    section(
      "Decisions that no longer fit",
      h("small", "They are kept, and apply again if their elements come back."),
      h("div.card.flush", table(["Decision", "Source", "Target", "Why"], stale.map(cells))),
    )
  );
}

export function outputTab(session, signal, review) {
  const node = h("div.page");
  const pickSource = async (target) => {
    const source = await pickElement(`Source for ${nameOf(target)}`, session.source.elements);
    if (source) await confirmAlso(session, source, target);
  };
  const fillAnother = async () => {
    const unfilled = session.answer.unfilled.map(({ target }) => session.targets.get(target));
    const target = await pickElement("Unfilled targets", unfilled);
    if (target) shown.add(target);
    draw(target);
  };
  const cells = (element) => {
    const { path } = element;
    const source = (match) => {
      const onclick = () => {
        session.cursor = { source: match.source, target: path };
        review();
      };
      return h(
        "button.quiet.source",
        { onclick, title: trail(match.source) },
        h("i.dot", { class: match.decision }),
        session.sourceName(match.source),
      );
    };
    const rule = session.mapping.rules[path];
    const problem = obstacle(session, element);
    return [
      pathLabel(path),
      session.onto(path).length
        ? session.onto(path).map(source)
        : h("button.quiet", { onclick: () => pickSource(path) }, "Pick a source"),
      h(
        rule ? "button" : "button.quiet",
        { "data-target": path, onclick: () => editRule(session, path) },
        rule ? describeRule(rule) : "Add a rule",
      ),
      problem && badge(problem, "review"),
    ];
  };

  const shown = new Set(session.answer.unfilled.filter(({ required }) => required).map(({ target }) => target));
  function draw(focused = document.activeElement.dataset.target) {
    const elements = session.target.elements.filter(
      ({ path, type }) =>
        shown.has(path) || session.mapping.rules[path] || (type !== "object" && session.onto(path).length),
    );
    const obstacles = elements.filter((element) => obstacle(session, element)).length;
    fill(
      node,
      pageHead(
        "What the target gets",
        `${count(elements.length, "target")}. ${obstacles ? `${obstacles} to look at.` : "Nothing stands in the way."}`,
        h("button", { onclick: fillAnother, disabled: !session.answer.unfilled.length }, "Fill another target"),
        fileButton("button.primary", "Convert a CSV file", (file) => convert(session, file)),
      ),
      undecided(session),
      h(
        "div.card.flush",
        elements.length
          ? table(["Target", "From", "Rule", "To look at"], elements.map(cells))
          : emptyState("No target is filled yet", "Confirm a pair in the list, and it shows here."),
      ),
      staleDecisions(session.mapping),
    );
    if (focused) node.querySelector(`[data-target="${CSS.escape(focused)}"]`)?.focus();
  }
  draw();
  session.addEventListener("change", () => draw(), { signal });
  bindKeys({ u: once(() => undo(session)) }, signal);
  return node;
}
