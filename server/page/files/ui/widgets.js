// Small parts that several views share.
import { fill, h } from "./dom.js";
import { containing, count, nameOf, parentOf, percent, trail } from "./text.js";

export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key);

export const keyButton = (selector, label, key, onclick, disabled = false) =>
  h(selector, { onclick, disabled, "aria-keyshortcuts": key }, label, kbd(key));

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export const checkbox = (label, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** `choices` is {value: label}. */
export const select = (choices, chosen, attributes = {}) =>
  h(
    "select",
    attributes,
    Object.entries(choices).map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

export const searchBox = (label, oninput) =>
  h("input", { type: "search", placeholder: label, "aria-label": label, oninput: (e) => oninput(e.target.value) });

export const emptyState = (title, text, ...actions) =>
  h("div.empty", h("h2", title), h("p", text), actions.length > 0 && h("div.buttons", actions));

const errorState = (error, retry) =>
  h(
    "div.empty.failed",
    { role: "alert" },
    h("h2", "That did not work"),
    h("p", error.message),
    h("div.buttons", h("button", { onclick: retry }, "Try again")),
  );

export const loading = (text) => h("div.empty.loading", { role: "status" }, h("div.spinner"), h("p", text));

/** Shows in `node` what `build()` resolves to, or why it failed. */
export async function loadInto(node, text, build, signal) {
  fill(node, loading(text));
  const retry = () => loadInto(node, text, build, signal);
  const content = await build().catch((error) => errorState(error, retry));
  if (signal?.aborted) return;
  fill(node, content);
  node.querySelector("[data-focus]")?.focus({ preventScroll: true });
}

/** An element's name, and after it, fainter, where it lies. */
export const pathLabel = (path) =>
  h("span.path", { title: trail(path) }, h("b", nameOf(path)), parentOf(path) && h("small", trail(parentOf(path))));

export const meter = (score) =>
  h("span.meter", h("span.track", h("i", { style: { width: `${score * 100}%` } })), h("span", percent(score)));

export const badge = (text, tone = "") => h("span.badge", { class: tone }, text);

export const table = (headings, rows) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => h("th", { scope: "col" }, heading)),
      ),
    ),
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );

const TABLE_PAGE = 100;

/** A table with a filter over `text(item)`, which grows a page at a time. */
export function filteredTable({ label, headings, items, text, cells }) {
  const body = h("div.card.flush");
  const draw = (found, limit) => {
    const rest = found.length - limit;
    const more = h(
      "button.quiet.more",
      { onclick: () => draw(found, 2 * limit) },
      `Show more (${count(rest, "row")} left)`,
    );
    if (!found.length) fill(body, emptyState("Nothing found", "Try fewer or shorter words."));
    else fill(body, table(headings, found.slice(0, limit).map(cells)), rest > 0 && more);
  };
  const filter = (query) => {
    const test = containing(query);
    draw(
      items.filter((item) => test(text(item))),
      TABLE_PAGE,
    );
  };
  filter("");
  return h("div.stack", searchBox(label, filter), body);
}

export const pageHead = (title, text, ...actions) =>
  h("header.head", h("div", h("h1", title), text && h("p", text)), h("div.buttons", actions));

/** A button that asks for a file. */
export function fileButton(selector, label, onfile) {
  const onchange = () => {
    const [file] = input.files;
    input.value = "";
    if (file) onfile(file);
  };
  const input = h("input", { type: "file", hidden: true, onchange });
  return [h(selector, { type: "button", onclick: () => input.click() }, label), input];
}

export const section = (title, ...content) => h("section.stack", h("h2", title), content);
