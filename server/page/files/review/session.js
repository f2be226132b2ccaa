// One review of one pair of schemas: the stored decisions, the latest proposal, and what can be undone.
// Writes go out in order, each on the condition that the mapping is as this reviewer last saw it.
// It sends "change" when there is something new to show, and "failure" when matching again did not work.
import * as api from "../api.js";
import { namer } from "../ui/text.js";

const FEW_SAMPLES = 40;
const CANDIDATES = 5;
const MOST_EXPLAINED = 100_000; // the server's limit

/** The source elements and the rules that a patch is about. */
function scopeOf(patch) {
  const pairs = [patch.correspondences, patch.rejected, patch.withdraw_rejected].flatMap((list) => list ?? []);
  return {
    sources: new Set([...pairs.map(({ source }) => source), ...(patch.unmatched ?? []), ...(patch.withdraw ?? [])]),
    rules: [...Object.keys(patch.rules ?? {}), ...(patch.withdraw_rules ?? [])],
  };
}

/** What a mapping holds about one source element. */
export function decisionsOn(mapping, source) {
  const targets = (pairs) => pairs.filter((pair) => pair.source === source).map((pair) => pair.target);
  return {
    targets: targets(mapping.correspondences),
    rejected: targets(mapping.rejected),
    unmatched: mapping.unmatched.includes(source),
  };
}

/** The source elements and the rules on which two states of a mapping differ. */
function changesBetween(before, after) {
  const onlyIn = (one, other, list) => {
    const common = new Set(list(other).map((entry) => JSON.stringify(entry)));
    return list(one).filter((entry) => !common.has(JSON.stringify(entry)));
  };
  const changed = (list) => [...onlyIn(before, after, list), ...onlyIn(after, before, list)];
  return scopeOf({
    correspondences: changed((mapping) => mapping.correspondences),
    rejected: changed((mapping) => mapping.rejected),
    unmatched: changed((mapping) => mapping.unmatched),
    rules: Object.fromEntries(changed((mapping) => Object.entries(mapping.rules))),
  });
}

const byPath = (schema) => new Map(schema.elements.map((element) => [element.path, element]));

export class Session extends EventTarget {
  /** The source element in hand, and the target to show beside it. Every tab of the review shares it. */
  cursor = { source: undefined, target: undefined };
  /** How long the last ranking took. */
  rankingMs = 0;
  #others = new Map();
  #unseen = []; // what others have changed, until a ranking shows it
  #undoable = [];
  #writes = Promise.resolve();
  #pending = 0;
  #asked = 0;

  /** `settle(clash)` resolves to whether this reviewer's decision is to replace someone else's. */
  static async open(sourceId, targetId, options, settle) {
    const [source, target, mapping] = await Promise.all([
      api.schema(sourceId),
      api.schema(targetId),
      api.mapping(sourceId, targetId),
    ]);
    const session = Object.assign(new Session(), { source, target, mapping, options, settle });
    Object.assign(session, { sources: byPath(source), targets: byPath(target), ids: [sourceId, targetId] });
    Object.assign(session, { sourceName: namer(session.sources.keys()), targetName: namer(session.targets.keys()) });
    session.#adopt(await session.#propose());
    return session;
  }

  get busy() {
    return this.#pending > 0;
  }

  get canUndo() {
    return this.#undoable.length > 0 || this.busy;
  }

  match(more) {
    return api.match(...this.ids, { ...this.options, ...more });
  }

  /** An element of another stored schema, or undefined if it is gone. */
  async elementOf({ schema, path }) {
    if (!this.#others.has(schema))
      this.#others.set(
        schema,
        api.schema(schema, FEW_SAMPLES).then(byPath, () => new Map()),
      );
    return (await this.#others.get(schema)).get(path);
  }

  /** "review", "accept", "none" or "confirmed". Undefined for an inner element that needs no decision. */
  statusOf(path) {
    const { decision } = this.matches.get(path);
    return decision === "none" && !this.sources.get(path).leaf ? undefined : decision;
  }

  /** The elements with a status. First come those most useful to review, or nearest to having a match. */
  withStatus(status) {
    const all = status === "review" ? new Set([...this.toReview, ...this.matches.keys()]) : this.matches.keys();
    const paths = [...all].filter((path) => this.statusOf(path) === status);
    const nearness = (path) => this.matches.get(path).candidates[0]?.score ?? 0;
    return status === "none" ? paths.sort((a, b) => nearness(b) - nearness(a)) : paths;
  }

  /** The proposed or confirmed pairs of the elements with a status. */
  pairs(status) {
    return this.withStatus(status).flatMap((source) =>
      this.matches.get(source).targets.map((target) => ({ source, target })),
    );
  }

  /** The matches that are confirmed or proposed for a target. */
  onto(target) {
    return this.byTarget.get(target)?.map(({ match }) => match) ?? [];
  }

  /** Stores a patch of the mapping, which shows at once. Resolves, once all is ranked again, to whether it was stored. */
  edit(patch, label) {
    const [source] = scopeOf(patch).sources;
    this.#anticipate(patch);
    return this.#enqueue(async () => {
      const before = await this.#write(patch);
      const { revision } = this.mapping;
      if (before !== undefined && before !== revision) this.#undoable.push({ revision, label, source });
      return before !== undefined;
    });
  }

  /** Takes back this review's last change. Resolves to its {label, source}, or to undefined if there is none. */
  undo() {
    return this.#enqueue(async () => {
      const last = this.#undoable.at(-1);
      if (!last) return undefined;
      // The server itself refuses to undo what someone has decided anew, so their other changes need not stop it.
      await this.#catchUp();
      await api.undo(last.revision, this.mapping.revision).catch((error) => {
        if (error.status === api.CONFLICT) this.#undoable.pop();
        throw error;
      });
      this.#undoable.pop();
      this.mapping = await api.mapping(...this.ids);
      return last;
    });
  }

  #propose() {
    return this.match({ explain: true, top_k: Math.min(CANDIDATES, Math.floor(MOST_EXPLAINED / this.sources.size)) });
  }

  /** Resolves to the revision that the patch was applied to, or to undefined if the reviewer gave way. */
  async #write(patch) {
    const scope = scopeOf(patch);
    for (let checked = 0; ; checked = this.#unseen.length, await this.#catchUp()) {
      const news = this.#unseen.slice(checked);
      const sources = [...scope.sources].filter((path) => news.some((change) => change.sources.has(path)));
      const rules = scope.rules.filter((path) => news.some((change) => change.rules.includes(path)));
      const theirs = this.mapping;
      if (sources.length + rules.length > 0 && !(await this.settle({ sources, rules, theirs }))) return undefined;
      try {
        this.mapping = await api.patchMapping(...this.ids, patch, theirs.revision);
        return theirs.revision;
      } catch (error) {
        if (error.status !== api.OUTDATED) throw error;
      }
    }
  }

  async #catchUp() {
    const now = await api.mapping(...this.ids);
    this.#unseen.push(changesBetween(this.mapping, now));
    this.mapping = now;
  }

  #enqueue(write) {
    this.#pending += 1;
    this.#asked += 1;
    this.#changed();
    const written = this.#writes.then(write);
    this.#writes = written.catch(() => {});
    return written.then(
      async (result) => {
        await this.#rank();
        return result;
      },
      (error) => {
        this.#adopt(this.answer); // What was shown ahead of the write never happened.
        this.#rank();
        throw error;
      },
    );
  }

  /** Only the last of a run of writes matches again, and an answer that a later write has overtaken is dropped. */
  async #rank() {
    const asked = this.#asked;
    try {
      if (--this.#pending > 0) return;
      const start = performance.now();
      const answer = await this.#propose();
      this.rankingMs = performance.now() - start;
      if (asked !== this.#asked) return;
      this.#unseen = [];
      this.#adopt(answer);
    } catch (error) {
      this.dispatchEvent(new CustomEvent("failure", { detail: error }));
    }
  }

  #adopt(answer) {
    if (
      answer.matches.some(
        ({ source, candidates }) =>
          !this.sources.has(source) || candidates.some(({ target }) => !this.targets.has(target)),
      )
    ) {
      throw new Error("Someone has stored a new version of one of these schemas. Reload the page to review it.");
    }
    this.answer = answer;
    this.matches = new Map(answer.matches.map((match) => [match.source, match]));
    this.toReview = new Set(answer.review);
    this.#changed();
  }

  #anticipate({ correspondences = [], unmatched = [], rejected = [] }) {
    const update = (source, fields) => this.matches.set(source, { ...this.matches.get(source), ...fields });
    const confirm = (source, targets) => update(source, { decision: "confirmed", targets });
    for (const { source, target } of rejected) {
      const { targets, candidates } = this.matches.get(source);
      update(source, {
        targets: targets.filter((path) => path !== target),
        candidates: candidates.filter((other) => other.target !== target),
      });
    }
    for (const source of unmatched) confirm(source, []);
    for (const [source, pairs] of Map.groupBy(correspondences, (pair) => pair.source)) {
      confirm(
        source,
        pairs.map((pair) => pair.target),
      );
    }
  }

  #changed() {
    const links = [...this.matches.values()].flatMap((match) => match.targets.map((target) => ({ match, target })));
    this.byTarget = Map.groupBy(links, ({ target }) => target);
    this.dispatchEvent(new Event("change"));
  }
}
