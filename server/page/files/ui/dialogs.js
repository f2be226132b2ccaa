// Modal dialogs, and the notices in the corner.
import { fill, h, uniqueId } from "./dom.js";

/** Shows what `build(close)` returns. Resolves to the value given to `close`, or to undefined after Escape. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    const id = uniqueId();
    const node = h("dialog", { "aria-labelledby": id });
    const close = (value) => {
      node.close();
      node.remove();
      resolve(value);
    };
    node.addEventListener("cancel", () => close());
    window.addEventListener("hashchange", () => close(), { once: true });
    const dismiss = h("button.quiet.dismiss", { "aria-label": "Close", onclick: () => close() }, "×");
    document.body.append(fill(node, h("h2", { id }, title), build(close), dismiss));
    node.showModal();
  });
}

/** Resolves to the fields of the form, as an object, or to undefined. */
export function ask(title, fields, verb, { danger = false } = {}) {
  return dialog(title, (close) => {
    const onsubmit = (event) => {
      event.preventDefault();
      close(Object.fromEntries(new FormData(event.target)));
    };
    const cancel = h("button", { type: "button", onclick: () => close() }, "Cancel");
    const submit = h(danger ? "button.danger" : "button.primary", verb);
    return h("form.stack", { onsubmit }, fields, h("div.buttons", cancel, submit));
  });
}

const NOTICE_MS = 5000;

/** A passing notice takes the place of the last one. An error stays until it is dismissed, whatever follows it. */
export function notify(text, { error = false } = {}) {
  const notices = document.getElementById("notices");
  const same = (other) => other.firstChild.textContent === text;
  const outdated = error ? [...notices.children].find(same) : notices.querySelector(".notice:not(.error)");
  outdated?.remove();
  const notice = h(
    error ? "div.notice.error" : "div.notice",
    { role: error && "alert" },
    h("span", text),
    error && h("button.quiet", { "aria-label": "Dismiss", onclick: () => notice.remove() }, "×"),
  );
  notices.append(notice);
  if (!error) setTimeout(() => notice.remove(), NOTICE_MS);
}
