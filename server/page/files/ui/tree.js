// A schema as a tree that folds.
import { h } from "./dom.js";
import { List } from "./list.js";
import { containing, nameOf, parentOf, segments } from "./text.js";
import { emptyState } from "./widgets.js";

export const TREE_ROW = 28;

/** Depth first. A file's own order only promises that a parent comes before its children. */
function inTreeOrder(elements) {
  const children = Map.groupBy(elements, ({ path }) => parentOf(path));
  const below = (path) => (children.get(path) ?? []).flatMap((element) => [element, ...below(element.path)]);
  return below("");
}

export class Tree {
  #folded = new Set();
  #rowOf = new Map();
  #test = () => true;

  /** `tail(element)` ends a row. `onchange()` hears when rows come or go. */
  constructor(schema, { label, tail, onselect, onchange }) {
    Object.assign(this, { elements: inTreeOrder(schema.elements), tail, onchange });
    this.list = new List({
      label,
      role: "tree",
      rowHeight: TREE_ROW,
      row: (element) => this.#row(element),
      empty: () => emptyState("Nothing to show", "No element passes the filter."),
      onselect,
    });
    this.node = this.list.node;
    this.node.addEventListener("keydown", (event) => this.#handleKey(event));
    this.refresh();
  }

  get selected() {
    return this.list.selected;
  }

  /** Keeps the elements whose path holds the words and that pass `also`, with their ancestors. */
  filter(query, also = () => true) {
    const holdsWords = containing(query);
    this.#test = (element) => also(element) && holdsWords(element.path);
    this.refresh();
  }

  /** The row of an element, or of the folded ancestor that hides it. */
  rowOf(path) {
    return this.#rowOf.get(path);
  }

  select(path) {
    this.list.show(this.list.items, this.rowOf(path) ?? -1);
  }

  refresh(selected = this.selected?.path) {
    const kept = new Set();
    for (const element of this.elements.filter(this.#test)) {
      for (let path = element.path; path && !kept.has(path); path = parentOf(path)) kept.add(path);
    }
    const rows = [];
    const hidden = new Set();
    this.#rowOf.clear();
    for (const element of this.elements.filter(({ path }) => kept.has(path))) {
      const parent = parentOf(element.path);
      if (this.#folded.has(parent) || hidden.has(parent)) hidden.add(element.path);
      else rows.push(element);
      this.#rowOf.set(element.path, rows.length - 1);
    }
    this.list.show(rows, this.rowOf(selected) ?? -1);
    this.onchange?.();
  }

  #toggle(path) {
    if (!this.#folded.delete(path)) this.#folded.add(path);
    this.refresh(path);
  }

  #handleKey(event) {
    const element = this.selected;
    if (!element || !["ArrowLeft", "ArrowRight"].includes(event.key)) return;
    event.preventDefault();
    const opening = event.key === "ArrowRight";
    if (!element.leaf && opening === this.#folded.has(element.path)) this.#toggle(element.path);
    else if (!opening) this.list.select(this.rowOf(parentOf(element.path)) ?? this.list.index);
  }

  #row(element) {
    const { path, leaf } = element;
    const depth = segments(path).length;
    return h(
      "div.row.node",
      {
        "aria-level": depth,
        "aria-expanded": !leaf && String(!this.#folded.has(path)),
        style: { paddingLeft: `${depth * 16 - 10}px` },
      },
      h("span.twist", { onclick: () => leaf || this.#toggle(path) }),
      h("span.clip", nameOf(path)),
      this.tail(element),
    );
  }
}
