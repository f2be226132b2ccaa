// The list of keys.
import { dialog } from "./ui/dialogs.js";
import { h } from "./ui/dom.js";

const KEYS = {
  Decide: [
    ["A Enter", "Accept the candidate on show"],
    ["S", "Accept several proposed targets"],
    ["R", "Reject the candidate on show"],
    ["P", "Pick another target"],
    ["N", "No match"],
    ["Shift+A Shift+P", "Add one more target"],
    ["W", "Withdraw the decision"],
    ["C", "Confirm all that is accepted, or has no match"],
    ["U", "Undo"],
  ],
  Move: [
    ["↓ ↑ J K", "Next and previous element"],
    ["→ ← 1…9", "Show another candidate"],
    ["G", "Next group"],
    ["F", "Filter the list"],
    ["L T M O", "List, trees, matrix, output"],
    ["E", "Export"],
    ["/", "Search all stored elements"],
  ],
  Trees: [
    ["Tab", "Go to the other side"],
    ["← →", "Fold and unfold"],
    ["A R", "Join or reject the selected pair"],
  ],
  Matrix: [
    ["← ↑ ↓ →", "Move from cell to cell"],
    ["+ - 0", "Zoom in, out, and to fit"],
    ["Enter", "Look closer at the pair"],
  ],
};

export function showKeys() {
  const line = ([keys, meaning]) =>
    h(
      "li.line",
      meaning,
      h(
        "span.line.last",
        keys.split(" ").map((key) => h("kbd", key)),
      ),
    );
  const section = ([title, lines]) => h("section.stack", h("h3", title), h("ul.stack", lines.map(line)));
  dialog("Keys", () => h("div.wide.columns", Object.entries(KEYS).map(section)));
}
