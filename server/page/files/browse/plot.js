// How accuracy has grown with the store.
import { h, svg } from "../ui/dom.js";
import { count, percent } from "../ui/text.js";
import { table } from "../ui/widgets.js";

const [WIDTH, HEIGHT] = [960, 320];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, 905, 14, 272];
const LABEL_ROOM = 36;

const SERIES = [
  { key: "top1", name: "The first candidate is right", tone: "confirmed" },
  { key: "accepted", name: "True pairs accepted without review", tone: "accept" },
];

export function accuracyPlot(points) {
  const last = points.at(-1);
  // The root gives room to the first few mappings, which teach the most.
  const x = (mappings) => LEFT + (RIGHT - LEFT) * Math.sqrt(mappings / Math.max(1, last.mappings));
  const y = (share) => BOTTOM - (BOTTOM - TOP) * share;
  const gridLine = (share) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
    svg("text", { x: LEFT - 10, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const apart = points.filter(
    (point, index) => point === last || x(points[index + 1].mappings) - x(point.mappings) > LABEL_ROOM,
  );
  const tick = ({ mappings }) =>
    svg("text", { x: x(mappings), y: BOTTOM + 20, "text-anchor": "middle" }, String(mappings));
  const curve = ({ key, tone }) =>
    svg(
      "g",
      { class: tone },
      svg("polyline", { points: points.map((point) => `${x(point.mappings)},${y(point[key])}`).join(" ") }),
      points.map((point) =>
        svg(
          "circle",
          { cx: x(point.mappings), cy: y(point[key]), r: 4 },
          svg("title", `${percent(point[key])} with ${count(point.mappings, "mapping")}`),
        ),
      ),
      svg("text", { x: x(last.mappings) + 12, y: y(last[key]) + 4 }, percent(last[key])),
    );
  const figures = points.map((point) => [
    String(point.mappings),
    String(point.elements),
    ...SERIES.map(({ key }) => percent(point[key])),
  ]);
  return h(
    "div.card.stack",
    h(
      "div.legend",
      SERIES.map(({ name, tone }) => h("small", h("i.dot", { class: tone }), name)),
    ),
    svg(
      "svg.plot",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Accuracy against the number of known mappings" },
      [0, 0.25, 0.5, 0.75, 1].map(gridLine),
      apart.map(tick),
      svg("text", { x: WIDTH / 2, y: HEIGHT - 6, "text-anchor": "middle" }, "Mappings known"),
      SERIES.map(curve),
    ),
    h(
      "details",
      h("summary", "The figures"),
      table(["Mappings known", "Elements judged", ...SERIES.map(({ name }) => name)], figures),
    ),
  );
}
