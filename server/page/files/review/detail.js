// One source element beside one of its candidates, with the reason and the alternatives.
import { h } from "../ui/dom.js";
import { distinctValues, elementCard, familyOf, replaceSamples } from "../ui/element.js";
import { preview } from "../ui/picker.js";
import { link, nameOf, percent } from "../ui/text.js";
import { badge, emptyState, kbd, meter, pathLabel } from "../ui/widgets.js";
import { restore, takenBy } from "./decisions.js";
import { decisionsOn } from "./session.js";

const SMALLEST_SHARE = 0.03;

function reason({ explanation }) {
  if (!explanation) return null;
  const { evidence = {}, learners = {}, support = [] } = explanation;
  const fused = Object.keys(evidence).length > 0;
  const shares = Object.entries(fused ? evidence : learners)
    .filter(([, share]) => share >= SMALLEST_SHARE)
    .sort((a, b) => b[1] - a[1]);
  const precedent = ({ schema, path }) =>
    h("a", { href: link(["schemas", schema], { element: path }) }, `${nameOf(path)} in ${schema}`);
  // The server sets names in backticks.
  const sentence = explanation.reason.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
  return [
    h("p.sentence", sentence),
    h(
      "div.evidence",
      shares.length > 0 && h("span.caption", fused ? "Weight of evidence" : "Learners"),
      shares.map(([kind, share]) => h("span", kind.replaceAll("_", " "), meter(share))),
      support.length > 0 && h("span.precedents", "Like", support.slice(0, 3).map(precedent)),
    ),
  ];
}

function verdict(match, target) {
  if (!match.targets.includes(target)) return null;
  return badge({ confirmed: "confirmed", accept: "accepted" }[match.decision] ?? "proposed", match.decision);
}

function alternatives(session, match, chosen, { onchoose, onaccept }) {
  const row = ({ target, score }, index) => {
    const taken = takenBy(session, target, match.source);
    return h(
      "li",
      h(
        "button.candidate",
        {
          "aria-pressed": String(target === chosen),
          tabindex: -1,
          onclick: () => onchoose(target),
          ondblclick: () => onaccept(target),
        },
        index < 9 ? kbd(index + 1) : h("span"),
        h("span.line", pathLabel(target), verdict(match, target), taken && badge(taken)),
        h("small.clip", preview(session.targets.get(target))),
        score === undefined ? h("span") : meter(score),
      ),
    );
  };
  return h("ol.card.flush.candidates", { "aria-label": "Candidates" }, match.candidates.map(row));
}

function rejections(session, source) {
  const { rejected } = decisionsOn(session.mapping, source);
  const chip = (target) =>
    h(
      "button.quiet",
      { title: "Withdraw this rejection", onclick: () => restore(session, source, target) },
      h("s", session.targetName(target)),
      "×",
    );
  return rejected.length > 0 && h("div.rejections", h("small", "Rejected"), rejected.map(chip));
}

function remark({ decision, targets, general }) {
  if (general) return `The candidates cannot be told apart, but it is a kind of ${nameOf(general)}.`;
  if (targets.length) return "";
  return {
    confirmed: "Decided: this element has no match.",
    review: "A new version of a schema leaves this element open, and nothing fits well. These are the nearest.",
    none: "Nothing fits well. These are the nearest.",
  }[decision];
}

/** The relatives of each element that are proposed or confirmed for relatives of the other: [sources, targets]. */
function joinedRelatives(session, source, target) {
  const theirs = new Set(target ? familyOf(target, session.target) : []);
  const partners = (path) => session.matches.get(path).targets.filter((other) => theirs.has(other));
  const ours = familyOf(source, session.source).filter((path) => partners(path).length > 0);
  return [new Set(ours), new Set(ours.flatMap(partners))];
}

/** A target often has no values of its own. Then those of an element that was like it before are the next best. */
async function borrowSamples(session, [sourceCard, targetCard], source, precedent) {
  const lender = await session.elementOf(precedent);
  if (!lender?.values?.length) return;
  replaceSamples(targetCard, lender, source, `Borrowed from ${nameOf(precedent.path)} in ${precedent.schema}`);
  if (source.values?.length) replaceSamples(sourceCard, source, lender);
}

export function detail(session, match, chosen, handlers) {
  const source = session.sources.get(match.source);
  const candidate = match.candidates.find(({ target }) => target === chosen);
  const target = session.targets.get(candidate?.target);
  const tone = match.targets.includes(chosen) ? match.decision : "none";
  const score = candidate?.score === undefined ? "?" : percent(candidate.score);
  const note = remark(match);
  const [ours, theirs] = joinedRelatives(session, source, target);
  const cards = [
    elementCard("Source", source, session.source, target, ours),
    target
      ? elementCard("Target", target, session.target, source, theirs)
      : h("section.card", emptyState("No candidate", "Pick a target, or say that there is no match.")),
  ];
  const [precedent] = candidate?.explanation?.support ?? [];
  if (precedent && !distinctValues(target).length) borrowSamples(session, cards, source, precedent);
  return [
    h("div.pair", cards[0], h("div.joint", { class: tone }, h("b", tone === "confirmed" ? "✓" : score)), cards[1]),
    h("div.why", note && h("p.remark", note), candidate && reason(candidate)),
    match.candidates.length > 0 && alternatives(session, match, chosen, handlers),
    rejections(session, match.source),
  ];
}
