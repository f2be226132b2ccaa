// Both schemas as trees, with a line for each proposed or confirmed pair.
import { fill, h, oncePerFrame, svg } from "../ui/dom.js";
import { bindKeys, once } from "../ui/keys.js";
import { Tree, TREE_ROW } from "../ui/tree.js";
import { checkbox, keyButton, searchBox } from "../ui/widgets.js";
import { confirm, confirmAlso, reject, STATUS_NAMES, undo } from "./decisions.js";

/** The distance of a row's middle from the top of its tree's box. Undefined for an element that is filtered out. */
function heightOf(tree, path) {
  const row = tree.rowOf(path);
  return row === undefined ? undefined : (row + 0.5) * TREE_ROW - tree.node.scrollTop;
}

function curves(session, left, right, { width, height }) {
  const inSight = (y) => y >= 0 && y <= height;
  const lines = [];
  for (const { source, targets, decision } of session.matches.values()) {
    for (const target of targets) {
      const [from, to] = [heightOf(left, source), heightOf(right, target)];
      if (from === undefined || to === undefined || !(inSight(from) || inSight(to))) continue;
      const chosen = source === left.selected?.path || target === right.selected?.path;
      const look = chosen ? "chosen" : inSight(from) && inSight(to) ? "" : "leaving";
      const d = `M0 ${from}C${width / 2} ${from} ${width / 2} ${to} ${width} ${to}`;
      lines.push(svg("path", { d, class: `${decision} ${look}` }));
    }
  }
  return lines;
}

export function treesTab(session, signal, review) {
  const lines = svg("svg.lines", { "aria-hidden": "true" });
  const actions = h("div.actions");
  const drawLines = oncePerFrame(() => fill(lines, curves(session, left, right, lines.getBoundingClientRect())));

  const tail = (element, status) => [
    h("small", element.type !== "unknown" && element.leaf && element.type),
    h("i.dot", { class: status ?? "blank", role: status && "img", "aria-label": STATUS_NAMES[status] }),
  ];
  const left = new Tree(session.source, {
    label: "Source schema",
    tail: (element) => tail(element, session.statusOf(element.path)),
    onchange: drawLines,
    onselect: ({ path }) => {
      const [target] = session.matches.get(path).targets;
      right.select(target);
      // Its partner comes level with it, and so, mostly, do its neighbours' partners.
      if (right.selected) right.node.scrollTop += heightOf(right, target) - heightOf(left, path);
      moved();
    },
  });
  const right = new Tree(session.target, {
    label: "Target schema",
    tail: (element) => tail(element, session.onto(element.path)[0]?.decision),
    onchange: drawLines,
    onselect: () => moved(),
  });

  const withPair = (decide) => () => {
    const [source, target] = [left.selected?.path, right.selected?.path];
    if (source && target) decide(session, source, target);
  };
  const accept = withPair((_, source, target) => confirm(session, source, [target]));
  function moved() {
    const [source, target] = [left.selected?.path, right.selected?.path];
    session.cursor = { source, target };
    const both = source && target;
    fill(
      actions,
      keyButton("button.primary", "Join", "A", accept, !both),
      keyButton("button", "Reject", "R", withPair(reject), !both),
      keyButton("button", "Look closer", "Enter", review, !source),
      h(
        "span.clip",
        both ? `${session.sourceName(source)} → ${session.targetName(target)}` : "Select an element on each side.",
      ),
      keyButton("button.quiet.last", "Undo", "U", () => undo(session), !session.canUndo),
    );
    drawLines();
  }

  let query = "";
  const usedOnly = checkbox("Only with a line", { onchange: () => filterTargets() });
  function filterTargets() {
    right.filter(query, ({ path }) => !usedOnly.control.checked || session.onto(path).length > 0);
  }
  const targetFilter = searchBox("Filter the target", (words) => {
    query = words;
    filterTargets();
  });
  // Beside a much larger target, nearly every line would run out of sight.
  usedOnly.control.checked =
    session.byTarget.size > 0 && session.targets.size > Math.max(100, 3 * session.sources.size);
  filterTargets();

  for (const tree of [left, right]) tree.node.addEventListener("scroll", drawLines);
  new ResizeObserver(drawLines).observe(lines);
  const follow = () => {
    left.refresh();
    filterTargets();
    moved();
  };
  session.addEventListener("change", follow, { signal });
  bindKeys(
    {
      a: once(accept),
      "Shift+A": once(withPair(confirmAlso)),
      r: once(withPair(reject)),
      u: once(() => undo(session)),
      Enter: review,
    },
    signal,
  );
  const start = session.cursor.source;
  requestAnimationFrame(() => left.list.select(left.rowOf(start) ?? 0));
  left.node.dataset.focus = "";
  moved();

  const legend = ["confirmed", "accept", "review"].map((status) =>
    h("small", h("i.dot", { class: status }), STATUS_NAMES[status]),
  );
  return h(
    "div.bench",
    h(
      "div.trees",
      h(
        "div.line",
        searchBox("Filter the source", (words) => left.filter(words)),
      ),
      h("div.legend", legend),
      h("div.line", targetFilter, usedOnly),
      left.node,
      lines,
      right.node,
    ),
    actions,
  );
}
