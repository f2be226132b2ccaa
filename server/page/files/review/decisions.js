// What a reviewer can decide. Each is one patch of the mapping, and says what it did.
import { ask, dialog, notify } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { pickElement, preview } from "../ui/picker.js";
import { count, trail } from "../ui/text.js";
import { table } from "../ui/widgets.js";
import { decisionsOn } from "./session.js";

export const STATUS_NAMES = { review: "To review", accept: "Accepted", none: "No match", confirmed: "Decided" };

/** Resolves to whether the patch was stored. */
export async function decide(session, patch, label) {
  try {
    const stored = await session.edit(patch, label);
    notify(stored ? label : "Their decision stays.");
    return stored;
  } catch (error) {
    notify(`Not saved: ${label}. ${error.message}`, { error: true });
    return false;
  }
}

const pairsOf = (source, targets) => targets.map((target) => ({ source, target }));

export const confirm = (session, source, targets) =>
  decide(
    session,
    { correspondences: pairsOf(source, targets) },
    `${session.sourceName(source)} → ${targets.map(session.targetName).join(", ")}`,
  );

function confirmedTargets(session, source) {
  const { decision, targets } = session.matches.get(source);
  return decision === "confirmed" ? targets : [];
}

/** Keeps the targets that the element already has. */
export const confirmAlso = (session, source, target) =>
  confirm(session, source, [...new Set([...confirmedTargets(session, source), target])]);

export function reject(session, source, target) {
  const others = confirmedTargets(session, source).filter((path) => path !== target);
  const patch = { rejected: [{ source, target }], correspondences: pairsOf(source, others) };
  return decide(session, patch, `${session.sourceName(source)} is not ${session.targetName(target)}`);
}

export const restore = (session, source, target) =>
  decide(
    session,
    { withdraw_rejected: [{ source, target }] },
    `${session.sourceName(source)} may be ${session.targetName(target)} again`,
  );

export const noMatch = (session, source) =>
  decide(session, { unmatched: [source] }, `${session.sourceName(source)} has no match`);

export const withdraw = (session, source) =>
  decide(session, { withdraw: [source] }, `${session.sourceName(source)} is undecided again`);

/** Confirms every proposal with the status "accept", or that the elements with the status "none" have no match. */
async function confirmAll(session, status) {
  const paths = session.withStatus(status);
  const elements = count(paths.length, "element");
  const [patch, text] =
    status === "accept"
      ? [{ correspondences: session.pairs(status) }, "as proposed"]
      : [{ unmatched: paths }, "as having no match"];
  const warning = h("p", "The matcher learns from this as from your other decisions. One undo takes it all back.");
  if (await ask(`Confirm ${elements} ${text}?`, warning, "Confirm"))
    await decide(session, patch, `Confirmed ${elements} ${text}`);
}

/** The button that confirms a whole group, if it is one that can be. */
export function bulkButton(session, status) {
  const number = session.withStatus(status).length;
  const label = { accept: `Confirm ${number} accepted`, none: `Confirm ${number} with no match` }[status];
  return label && number > 0 && h("button", { onclick: () => confirmAll(session, status) }, label);
}

/** Resolves to the source element that the undone change was about, if any. */
export async function undo(session) {
  try {
    const undone = await session.undo();
    notify(undone ? `Undone: ${undone.label}` : "Nothing to undo here. Earlier changes are under History.");
    return undone?.source;
  } catch (error) {
    notify(`Not undone. ${error.message}`, { error: true });
    return undefined;
  }
}

/** Which other source elements a target is confirmed or proposed for. */
export function takenBy(session, target, source) {
  const others = session.onto(target).filter((match) => match.source !== source);
  const confirmed = others.filter((match) => match.decision === "confirmed");
  const [first, ...rest] = confirmed.length ? confirmed : others;
  if (!first) return "";
  return `${confirmed.length ? "taken by" : "proposed for"} ${session.sourceName(first.source)}${rest.length ? ` +${rest.length}` : ""}`;
}

export const pickTarget = (session, source) =>
  pickElement(`Target for ${session.sourceName(source)}`, session.target.elements, {
    note: (target) => takenBy(session, target, source),
    scores: new Map(session.matches.get(source).candidates.map(({ target, score }) => [target, score])),
    hint: preview(session.sources.get(source)),
  });

/** Asks whose decision stands, when someone else has decided the same thing. Resolves to true for this reviewer's. */
export function settleClash({ sources, rules, theirs }) {
  const describe = (source) => {
    const { targets, rejected, unmatched } = decisionsOn(theirs, source);
    const parts = [
      ...targets.map(trail),
      ...rejected.map((path) => `not ${trail(path)}`),
      ...(unmatched ? ["no match"] : []),
    ];
    return parts.join("; ") || "undecided";
  };
  const rows = [
    ...sources.map((source) => [trail(source), describe(source)]),
    ...rules.map((target) => [trail(target), theirs.rules[target] ? "another rule" : "no rule"]),
  ];
  return dialog("Someone else decided this meanwhile", (close) =>
    h(
      "div.stack",
      h("p", "Your decision is not saved yet."),
      table(["Element", "Their decision"], rows),
      h(
        "div.buttons",
        h("button", { onclick: () => close(true) }, "Replace it with mine"),
        h("button.primary", { autofocus: true, onclick: () => close(false) }, "Keep theirs"),
      ),
    ),
  );
}
