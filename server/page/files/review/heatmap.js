// A matrix of scores on a canvas. The cells are painted once, a pixel each, so a frame only scales a part of that
// picture and writes the names in sight: its cost does not depend on the matrix's size.
import { h, oncePerFrame } from "../ui/dom.js";

const LEFT = 200; // room for the rows' names
const TOP = 140; // and for the columns'
const SIZES = [1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 32, 44];
const NAMED_SIZE = 11;
const NUMBERED_SIZE = 32;
const TILE = 4096; // browsers refuse a canvas much wider than 16,000 pixels

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** 256 pixels, from the colour of 0 to that of 1. */
function palette(colours) {
  const context = new OffscreenCanvas(256, 1).getContext("2d");
  const gradient = context.createLinearGradient(0, 0, 256, 0);
  colours.forEach((colour, index) => gradient.addColorStop(index / (colours.length - 1), colour));
  context.fillStyle = gradient;
  context.fillRect(0, 0, 256, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

export class Heatmap {
  size = 18;
  cursor = { row: 0, column: 0 };
  #tiles = [];

  /** `onpoint(cell)` hears of the cell under the pointer or the cursor, and `onopen()` of a double click. */
  constructor({ onpoint, onopen }) {
    this.onpoint = onpoint;
    this.canvas = h("canvas");
    this.extent = h("div", this.canvas);
    this.node = h(
      "div.heatmap",
      { tabindex: 0, role: "application", "aria-label": "Scores. The arrow keys move from cell to cell." },
      this.extent,
    );
    this.redraw = oncePerFrame(() => this.#draw());
    this.node.addEventListener("scroll", this.redraw);
    new ResizeObserver(this.redraw).observe(this.node);
    this.canvas.addEventListener("pointermove", (event) => this.#hover(this.#cellAt(event)));
    this.canvas.addEventListener("pointerleave", () => this.#hover(undefined));
    this.canvas.addEventListener("click", (event) => this.moveTo(this.#cellAt(event) ?? this.cursor));
    this.canvas.addEventListener("dblclick", onopen);
    this.node.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** `rows` and `columns` are names, `score(row, column)` is from 0 to 1, and `marks` are cells with a `status`. */
  show({ rows, columns, score, marks }) {
    Object.assign(this, { rows, columns, score, marks });
    this.paint();
    this.#resize(this.size);
  }

  /** Needed again when the theme changes. */
  paint() {
    const style = getComputedStyle(document.body);
    const probe = h("i");
    document.body.append(probe);
    const colour = (name) => {
      probe.style.color = `var(--${name})`;
      return getComputedStyle(probe).color;
    };
    const names = ["surface", "text", "faint", "line", "accent", "confirmed", "accept", "review"];
    this.look = { font: style.fontFamily, ...Object.fromEntries(names.map((name) => [name, colour(name)])) };
    const pixels = palette(["heat-0", "heat-1", "heat-2"].map(colour));
    probe.remove();
    this.#tiles = [];
    for (let top = 0; top < this.rows.length; top += TILE) {
      for (let left = 0; left < this.columns.length; left += TILE) this.#tiles.push(this.#tile(top, left, pixels));
    }
    this.redraw();
  }

  zoom(steps) {
    this.#resize(SIZES[clamp(SIZES.indexOf(this.size) + steps, 0, SIZES.length - 1)]);
  }

  /** The largest cells at which all of it shows, but none smaller than `smallest`. */
  fit(smallest = 1) {
    const { clientWidth, clientHeight } = this.node;
    const room = Math.min((clientWidth - LEFT) / this.columns.length, (clientHeight - TOP) / this.rows.length);
    this.#resize(SIZES.findLast((size) => size <= Math.max(room, smallest)));
  }

  moveTo({ row, column }) {
    const { node, size } = this;
    this.cursor = { row: clamp(row, 0, this.rows.length - 1), column: clamp(column, 0, this.columns.length - 1) };
    const [x, y] = [this.cursor.column * size, this.cursor.row * size];
    node.scrollLeft = clamp(node.scrollLeft, x + size + LEFT - node.clientWidth, x);
    node.scrollTop = clamp(node.scrollTop, y + size + TOP - node.clientHeight, y);
    this.#hover(undefined);
  }

  #tile(top, left, pixels) {
    const image = new ImageData(Math.min(TILE, this.columns.length - left), Math.min(TILE, this.rows.length - top));
    const { width, height } = image;
    const cells = new Uint32Array(image.data.buffer);
    for (let y = 0; y < height; y++) {
      // The root spreads out the many low scores, where the runners-up are.
      for (let x = 0; x < width; x++)
        cells[y * width + x] = pixels[Math.round(255 * Math.sqrt(clamp(this.score(top + y, left + x), 0, 1)))];
    }
    const picture = new OffscreenCanvas(width, height);
    picture.getContext("2d").putImageData(image, 0, 0);
    return { top, left, picture };
  }

  #resize(size) {
    const { scrollLeft, scrollTop } = this.node;
    const growth = size / this.size;
    this.size = size;
    Object.assign(this.extent.style, {
      width: `${LEFT + this.columns.length * size}px`,
      height: `${TOP + this.rows.length * size}px`,
    });
    this.node.scrollTo(scrollLeft * growth, scrollTop * growth);
    this.redraw();
  }

  #wheel(event) {
    if (!event.ctrlKey) return;
    event.preventDefault();
    this.zoom(-Math.sign(event.deltaY));
  }

  #cellAt({ offsetX, offsetY }) {
    const row = Math.floor((offsetY - TOP + this.node.scrollTop) / this.size);
    const column = Math.floor((offsetX - LEFT + this.node.scrollLeft) / this.size);
    return offsetX >= LEFT && offsetY >= TOP && row < this.rows.length && column < this.columns.length
      ? { row, column }
      : undefined;
  }

  #hover(cell) {
    this.pointed = cell ?? this.cursor;
    this.onpoint(this.pointed);
    this.redraw();
  }

  #draw() {
    if (!this.rows) return;
    const { canvas, size } = this;
    const { clientWidth: width, clientHeight: height, scrollLeft, scrollTop } = this.node;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    const inSight = (scrolled, length, total) => {
      const first = Math.floor(scrolled / size);
      return Array.from(
        { length: Math.min(total - first, Math.ceil(length / size) + 1) },
        (_, offset) => first + offset,
      );
    };
    const view = {
      width,
      height,
      rows: inSight(scrollTop, height - TOP, this.rows.length),
      columns: inSight(scrollLeft, width - LEFT, this.columns.length),
      x: (column) => LEFT + column * size - scrollLeft,
      y: (row) => TOP + row * size - scrollTop,
    };
    context.textBaseline = "middle";
    this.#drawNames(context, view);
    context.rect(LEFT, TOP, width, height);
    context.clip();
    this.#drawCells(context, view);
    this.#drawMarks(context, view);
  }

  #drawCells(context, { rows, columns, x, y, width, height }) {
    const { size, look } = this;
    context.imageSmoothingEnabled = false;
    for (const { top, left, picture } of this.#tiles)
      context.drawImage(picture, x(left), y(top), picture.width * size, picture.height * size);
    if (size < NAMED_SIZE) return;
    context.fillStyle = look.surface;
    for (const row of rows) context.fillRect(LEFT, y(row), width, 1);
    for (const column of columns) context.fillRect(x(column), TOP, 1, height);
    if (size < NUMBERED_SIZE) return;
    Object.assign(context, { textAlign: "center", font: `11px ${look.font}` });
    for (const row of rows) {
      for (const column of columns) {
        const score = this.score(row, column);
        context.fillStyle = score > 0.3 ? look.surface : look.text;
        if (score >= 0.05) context.fillText(Math.floor(score * 100), x(column + 0.5), y(row + 0.5));
      }
    }
  }

  #drawMarks(context, { x, y, width, height }) {
    const { size, look, pointed = this.cursor } = this;
    Object.assign(context, { fillStyle: look.accent, globalAlpha: 0.1 });
    context.fillRect(LEFT, y(pointed.row), width, size);
    context.fillRect(x(pointed.column), TOP, size, height);
    Object.assign(context, { globalAlpha: 1, lineWidth: 2 });
    const frame = ({ row, column }, colour, margin) => {
      context.strokeStyle = colour;
      context.strokeRect(x(column) - margin, y(row) - margin, size + 1 + 2 * margin, size + 1 + 2 * margin);
    };
    if (size >= NAMED_SIZE) for (const mark of this.marks) frame(mark, look[mark.status], 0);
    frame(this.cursor, look.text, 2);
  }

  /** Where the cells are too small for every name, only the row and the column pointed at are named. */
  #drawNames(context, { rows, columns, x, y }) {
    const { size, look, pointed = this.cursor } = this;
    const write = (name, chosen, left, top, letters) => {
      context.font = `${chosen ? 600 : 400} ${size === NAMED_SIZE ? 10 : 12}px ${look.font}`;
      context.fillStyle = chosen ? look.accent : look.faint;
      const half = letters / 2;
      context.fillText(
        name.length > letters ? `${name.slice(0, half - 1)}…${name.slice(-half)}` : name,
        left,
        top,
        letters * 6.7,
      );
    };
    context.textAlign = "right";
    for (const row of size < NAMED_SIZE ? [pointed.row] : rows) {
      if (y(row + 0.5) > TOP) write(this.rows[row], row === pointed.row, LEFT - 8, y(row + 0.5), 28);
    }
    context.textAlign = "left";
    for (const column of size < NAMED_SIZE ? [pointed.column] : columns) {
      if (x(column + 0.5) < LEFT) continue;
      context.save();
      context.translate(x(column + 0.5), TOP - 6);
      context.rotate(-Math.PI / 3);
      write(this.columns[column], column === pointed.column, 0, 0, 22);
      context.restore();
    }
  }
}
