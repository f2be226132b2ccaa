// Builds elements. A string child becomes a text node, and nothing on the page parses markup, so a name or a value
// can never become any.

/** h("a.quiet", {href, onclick}, "text", [more]). False, null and undefined attributes and children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  return configure(node, classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return configure(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

const present = (value) => value !== false && value !== null && value !== undefined;

function configure(node, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!present(value)) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The security policy forbids the style attribute, but not the style object.
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) node.classList.add(...classes);
  return fill(node, rest);
}

/** Replaces a node's children. */
export function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (present(child)) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

let lastId = 0;
export const uniqueId = () => `id${++lastId}`;

/** Calls `draw` once in the next frame, however often the result is called before then. */
export function oncePerFrame(draw) {
  let waiting = false;
  return () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  };
}

export function saveFile(file) {
  const url = URL.createObjectURL(file);
  h("a", { href: url, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
