// The score of every pair, as a heat map.
import { fill, h } from "../ui/dom.js";
import { bindKeys } from "../ui/keys.js";
import { percent, trail } from "../ui/text.js";
import { checkbox, keyButton } from "../ui/widgets.js";
import { Heatmap } from "./heatmap.js";

/** Each row's proposed or else best columns, and then the others: good matches fall on a diagonal. */
function bestFirst({ rows, columns, values }, session) {
  const best = values.flatMap((scores, row) => {
    const proposed = session.matches.get(rows[row]).targets.map((path) => columns.indexOf(path));
    return proposed.length ? proposed : scores.reduce((top, score, column) => (score > scores[top] ? column : top), 0);
  });
  return [...new Set([...best, ...columns.keys()])];
}

export async function matrixTab(session, signal, review) {
  const { matrix } = await session.match({ matrix: true, top_k: 1 });
  let order;
  const pairAt = ({ row, column }) => ({ source: matrix.rows[row], target: matrix.columns[order[column]] });
  const score = (row, column) => matrix.values[row][order[column]];

  const readout = h("span.clip.readout", { role: "status" });
  const onpoint = (cell) => {
    const { source, target } = pairAt(cell);
    fill(readout, h("b", percent(score(cell.row, cell.column))), `${trail(source)} → ${trail(target)}`);
  };
  const open = () => {
    session.cursor = pairAt(map.cursor);
    review();
  };
  const map = new Heatmap({ onpoint, onopen: open });

  function arrange(diagonal, { source, target }) {
    order = diagonal ? bestFirst(matrix, session) : [...matrix.columns.keys()];
    const paths = order.map((column) => matrix.columns[column]);
    const columnOf = new Map(paths.map((path, column) => [path, column]));
    const marks = matrix.rows.flatMap((path, row) => {
      const { targets, decision } = session.matches.get(path);
      return targets.map((other) => ({ row, column: columnOf.get(other), status: decision }));
    });
    map.show({ rows: matrix.rows.map(session.sourceName), columns: paths.map(session.targetName), score, marks });
    map.moveTo({ row: matrix.rows.indexOf(source), column: columnOf.get(target) ?? 0 });
  }
  arrange(true, session.cursor);
  requestAnimationFrame(() => {
    map.fit(14);
    map.moveTo(map.cursor);
  });

  const step = (down, across) => () => map.moveTo({ row: map.cursor.row + down, column: map.cursor.column + across });
  const arrows = { ArrowUp: step(-1, 0), ArrowDown: step(1, 0), ArrowLeft: step(0, -1), ArrowRight: step(0, 1) };
  const [larger, smaller, fit] = [() => map.zoom(1), () => map.zoom(-1), () => map.fit()];
  bindKeys({ ...arrows, Enter: open, "+": larger, "=": larger, "-": smaller, 0: fit }, signal);
  window.addEventListener("themechange", () => map.paint(), { signal });
  map.node.dataset.focus = "";

  return h(
    "div.bench",
    map.node,
    h(
      "div.actions",
      keyButton("button", "Look closer", "Enter", open),
      readout,
      h("small.scale.last", "0", h("i"), "100%"),
      checkbox("Best targets first", {
        checked: true,
        onchange: (event) => arrange(event.target.checked, pairAt(map.cursor)),
      }),
      keyButton("button.quiet", "In", "+", larger),
      keyButton("button.quiet", "Out", "-", smaller),
      keyButton("button.quiet", "Fit", "0", fit),
    ),
  );
}
