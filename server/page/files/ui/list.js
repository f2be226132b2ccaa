// A list with one selected row, of any length: only the rows in sight are in the document.
import { fill, h, oncePerFrame, uniqueId } from "./dom.js";

const SPARE_ROWS = 6;

export class List {
  items = [];
  index = -1;

  /** `row(item)` builds a row. `onselect(item)` hears what the user selects, and `onactivate(item)` a click. */
  constructor({ label, role = "listbox", rowHeight, row, empty = () => null, onselect, onactivate }) {
    Object.assign(this, { role, rowHeight, row, empty, onselect, onactivate, id: uniqueId() });
    this.rows = h("div.rows", { role: "presentation" });
    this.node = h("div.list", { id: this.id, role, "aria-label": label, tabindex: 0 }, this.rows);
    this.node.addEventListener("keydown", (event) => this.handleKey(event));
    const redraw = oncePerFrame(() => this.#draw());
    this.node.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.node);
  }

  get selected() {
    return this.items[this.index];
  }

  get activeId() {
    return this.selected === undefined ? "" : `${this.id}-${this.index}`;
  }

  /** Keeps row `index` in sight: a near one at the edge, a far one in the middle. */
  show(items, index) {
    Object.assign(this, { items, index });
    this.rows.style.height = items.length ? `${items.length * this.rowHeight}px` : "";
    if (index >= 0) {
      const { scrollTop, clientHeight } = this.node;
      const top = index * this.rowHeight;
      const lowest = top + this.rowHeight - (clientHeight || this.rowHeight);
      const nearest = Math.min(top, Math.max(lowest, scrollTop));
      this.node.scrollTop = Math.abs(nearest - scrollTop) > this.rowHeight ? (top + lowest) / 2 : nearest;
    }
    this.#draw();
  }

  select(index) {
    if (!this.items.length) return;
    this.show(this.items, Math.max(0, Math.min(this.items.length - 1, index)));
    this.onselect?.(this.selected);
  }

  handleKey(event) {
    const page = Math.floor(this.node.clientHeight / this.rowHeight);
    const ends = event.target === this.node ? { Home: -Infinity, End: Infinity } : {};
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, ...ends }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.select(this.index + step);
  }

  #draw() {
    const { scrollTop, clientHeight } = this.node;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const last = Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS;
    const rows = this.items.slice(first, last).map((item, offset) => this.#place(item, first + offset));
    fill(this.rows, rows.length ? rows : this.empty());
    this.node.setAttribute("aria-activedescendant", this.activeId);
  }

  #place(item, index) {
    const row = this.row(item);
    Object.assign(row, {
      id: `${this.id}-${index}`,
      role: this.role === "tree" ? "treeitem" : "option",
      ariaSelected: index === this.index,
      ariaPosInSet: index + 1,
      ariaSetSize: this.items.length,
    });
    Object.assign(row.style, { top: `${index * this.rowHeight}px`, height: `${this.rowHeight}px` });
    row.addEventListener("click", () => {
      this.select(index);
      this.onactivate?.(item);
    });
    return row;
  }
}
