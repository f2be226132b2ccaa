// The review list: the source elements that need a look, and the keys that decide them.
import { fill, h } from "../ui/dom.js";
import { bindKeys, once } from "../ui/keys.js";
import { List } from "../ui/list.js";
import { containing, count, percent } from "../ui/text.js";
import { badge, emptyState, keyButton, pathLabel, searchBox } from "../ui/widgets.js";
import * as decisions from "./decisions.js";
import { detail } from "./detail.js";

// After a decision, the next element waits this long for the new ranking. A slower one then only reorders the list.
const PATIENCE_MS = 350;

export const queueTab = (session, signal) => new Queue(session, signal).node;

class Queue {
  status = "review";
  passes = () => true;
  /** The match on show. It is a snapshot, so that a late ranking never swaps a candidate under the reviewer's finger. */
  shown;
  /** Where in the list it was when it was opened, which is where the next one is taken from. */
  place = 0;
  waiting = false;

  constructor(session, signal) {
    this.session = session;
    this.list = new List({
      label: "Source elements",
      rowHeight: 54,
      row: (path) => this.row(path),
      onselect: (path) => this.open(path),
    });
    this.list.node.dataset.focus = "";
    this.filter = searchBox("Filter by name", (query) => {
      this.passes = containing(query);
      this.openAt(0);
    });
    this.filter.addEventListener(
      "keydown",
      ({ key }) => ["Enter", "ArrowDown"].includes(key) && setTimeout(() => this.list.node.focus()),
    );
    this.groups = h("div.groups", { role: "group", "aria-label": "Which elements to list" });
    this.bulk = h("div.bulk");
    this.panel = h("div.detail");
    this.actions = h("div.actions", { role: "group", "aria-label": "Decisions" });
    this.node = h(
      "div.queue",
      h("aside", this.groups, this.filter, this.list.node, this.bulk),
      h("div.bench", this.panel, this.actions),
    );
    session.addEventListener("change", () => this.follow(), { signal });
    bindKeys(this.commands(), signal);
    const { source, target } = session.cursor;
    if (session.matches.has(source)) this.reveal(source, target);
    else this.openAt(0);
  }

  commands() {
    const step = (by) => () => this.list.select(this.list.index + by);
    const commands = {
      j: step(1),
      k: step(-1),
      ArrowDown: step(1),
      ArrowUp: step(-1),
      ArrowRight: () => this.chooseAt(this.chosenIndex() + 1),
      ArrowLeft: () => this.chooseAt(this.chosenIndex() - 1),
      a: once(() => this.accept()),
      Enter: once(() => this.accept()),
      s: once(() => this.acceptSeveral()),
      "Shift+A": once(() => this.add(this.session.cursor.target)),
      r: once(() => this.reject()),
      p: once(() => this.pick((target) => this.accept(target))),
      "Shift+P": once(() => this.pick((target) => this.add(target))),
      n: once(() => this.noMatch()),
      w: once(() => this.withdraw()),
      u: once(() => this.undo()),
      f: () => this.filter.focus(),
      g: () => this.showNextGroup(),
      c: once(() => this.bulk.querySelector("button")?.click()),
    };
    for (let digit = 1; digit <= 9; digit++) commands[digit] = () => this.chooseAt(digit - 1);
    return commands;
  }

  paths() {
    return this.session.withStatus(this.status).filter(this.passes);
  }

  openAt(index) {
    const paths = this.paths();
    this.open(paths[Math.min(index, paths.length - 1)]);
  }

  /** Opens an element in whichever group it is. */
  reveal(source, target) {
    this.status = this.session.statusOf(source) ?? this.status;
    this.open(source, target);
  }

  open(source, target) {
    const before = this.shown?.source;
    this.shown = this.session.matches.get(source);
    if (this.shown) {
      const { candidates, targets } = this.shown;
      const missing = [...new Set([...targets, target])].filter(
        (path) => path && !candidates.some((c) => c.target === path),
      );
      this.shown = { ...this.shown, candidates: [...candidates, ...missing.map((path) => ({ target: path }))] };
    }
    this.session.cursor = { source, target: target ?? this.shown?.candidates[0]?.target };
    this.drawList();
    if (source !== before) this.place = Math.max(0, this.list.index);
    this.drawDetail();
  }

  /** The ranking changed by itself, or by a button outside the decision keys. */
  follow() {
    if (this.waiting) return;
    const { source } = this.session.cursor;
    const now = this.session.matches.get(source);
    if (!now) this.openAt(0);
    else if ((now.decision === "confirmed") !== (this.shown.decision === "confirmed")) {
      this.open(this.paths().length ? source : undefined);
    } else {
      this.drawList();
      this.drawDetail();
    }
  }

  chosenIndex() {
    return this.shown?.candidates.findIndex(({ target }) => target === this.session.cursor.target);
  }

  chooseAt(index) {
    const candidate = this.shown?.candidates[index];
    if (candidate) this.choose(candidate.target);
  }

  choose(target) {
    if (this.session.cursor.target === target) return;
    this.session.cursor.target = target;
    this.drawDetail();
  }

  /** Runs one decision on the element on show. Keys pressed before the next one shows are ignored. */
  async act(decide, { stay = false, patient = false } = {}) {
    if (this.waiting || !this.shown) return;
    const { source } = this.shown;
    this.setWaiting(true);
    const stored = decide(source);
    const wait = this.session.rankingMs < PATIENCE_MS ? PATIENCE_MS : 0;
    const patience = new Promise((resolve) => setTimeout(resolve, wait, true));
    const done = await (patient ? stored : Promise.race([stored, patience]));
    this.setWaiting(false);
    if (this.session.cursor.source !== source) this.open(this.session.cursor.source);
    else if (stay || !done) this.open(source);
    else this.openAt(this.status === "confirmed" ? this.place + 1 : this.place);
  }

  setWaiting(waiting) {
    this.waiting = waiting;
    this.node.ariaBusy = waiting;
    if (this.node.contains(document.activeElement)) this.list.node.focus();
  }

  accept(target = this.session.cursor.target) {
    if (target) this.act((source) => decisions.confirm(this.session, source, [target]));
  }

  acceptSeveral() {
    const targets = this.shown?.targets ?? [];
    if (targets.length > 1) this.act((source) => decisions.confirm(this.session, source, targets));
  }

  add(target) {
    if (target) this.act((source) => decisions.confirmAlso(this.session, source, target), { stay: true });
  }

  reject() {
    const { target } = this.session.cursor;
    if (target) this.act((source) => decisions.reject(this.session, source, target), { stay: true });
  }

  noMatch() {
    this.act((source) => decisions.noMatch(this.session, source));
  }

  withdraw() {
    this.act((source) => decisions.withdraw(this.session, source), { stay: true, patient: true });
  }

  async pick(use) {
    if (this.waiting || !this.shown) return;
    const { source } = this.shown;
    const target = await decisions.pickTarget(this.session, source);
    if (target && this.shown?.source === source) use(target);
  }

  async undo() {
    if (this.waiting) return;
    this.setWaiting(true);
    const source = await decisions.undo(this.session);
    this.setWaiting(false);
    if (source) this.reveal(source);
    else this.follow();
  }

  row(path) {
    const { targets, candidates, decision } = this.session.matches.get(path);
    const [best] = decision === "confirmed" ? [] : candidates;
    const { targetName } = this.session;
    const nearest = best ? `nearest: ${targetName(best.target)}` : "no match";
    return h(
      "div.row",
      h("div.line", h("i.dot", { class: this.session.statusOf(path) }), pathLabel(path)),
      h(
        "small.line.proposal",
        h("span.clip", targets.length ? `→ ${targetName(targets[0])}` : nearest),
        targets.length > 1 && badge(`+${targets.length - 1}`),
        best && h("span.last", percent(best.score)),
      ),
    );
  }

  drawList() {
    const { session } = this;
    const paths = this.paths();
    // An element that left the group while it is on show keeps its place until the reviewer moves on.
    const { source } = session.cursor;
    if (source && !paths.includes(source)) paths.splice(Math.max(0, this.list.index), 0, source);
    this.list.show(paths, paths.indexOf(source));
    const group = ([status, name]) =>
      h(
        "button",
        { "aria-pressed": String(status === this.status), class: status, onclick: () => this.showGroup(status) },
        h("b", String(session.withStatus(status).length)),
        name,
      );
    fill(this.groups, Object.entries(decisions.STATUS_NAMES).map(group));
    fill(this.bulk, decisions.bulkButton(this.session, this.status));
  }

  showGroup(status) {
    this.status = status;
    this.openAt(0);
    this.list.node.focus();
  }

  showNextGroup() {
    const groups = Object.keys(decisions.STATUS_NAMES);
    this.showGroup(groups[(groups.indexOf(this.status) + 1) % groups.length]);
  }

  drawDetail() {
    const { session, shown } = this;
    const { target } = session.cursor;
    const handlers = { onchoose: (path) => this.choose(path), onaccept: (path) => this.accept(path) };
    fill(this.panel, shown ? detail(session, shown, target, handlers) : this.nothingToShow());
    const decided = shown?.decision === "confirmed";
    const several = !decided && shown?.targets.length > 1;
    const addable = decided && target && !shown.targets.includes(target);
    fill(
      this.actions,
      keyButton("button.primary", several ? "Accept this one" : "Accept", "A", () => this.accept(), !target),
      keyButton("button", "Reject", "R", () => this.reject(), !target),
      keyButton("button", "Pick another", "P", () => this.pick((path) => this.accept(path)), !shown),
      keyButton("button", "No match", "N", () => this.noMatch(), !shown),
      several && keyButton("button", `Accept all ${shown.targets.length} proposed`, "S", () => this.acceptSeveral()),
      addable && keyButton("button", "Add this one", "Shift+A", () => this.add(target)),
      decided && keyButton("button", "Withdraw", "W", () => this.withdraw()),
      keyButton("button.quiet.last", "Undo", "U", () => this.undo(), !session.canUndo),
    );
  }

  nothingToShow() {
    const size = (status) => this.session.withStatus(status).length;
    if (size(this.status) > 0) return emptyState("Nothing found", "No element of this group passes the filter.");
    if (this.status !== "review") return emptyState("None here", "No element is in this group.");
    const decided = `${count(size("confirmed"), "element")} decided`;
    const text = `${decided}, ${size("accept")} accepted by the matcher, and ${size("none")} for which it found no match.`;
    return emptyState(
      "Nothing left to review",
      text,
      ...["accept", "none"].map((status) => decisions.bulkButton(this.session, status)),
    );
  }
}
