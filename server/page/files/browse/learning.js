// What the store has learnt, and the jobs that retrain it.
import * as api from "../api.js";
import { fill, h } from "../ui/dom.js";
import { percent, when } from "../ui/text.js";
import { badge, emptyState, pageHead, section, table } from "../ui/widgets.js";
import { accuracyPlot } from "./plot.js";

const POLL_MS = { busy: 400, idle: 4000 };
const JOBS_SHOWN = 5;
const TONES = { running: "accept", done: "confirmed", failed: "failed" };

const active = ({ state }) => state === "queued" || state === "running";

function overview({ schemas, elements, mappings, domains, accuracy = [], fault }) {
  const figure = ([name, number]) => h("div.card", h("b", number.toLocaleString("en")), h("small", name));
  const nothing = emptyState(
    "Nothing measured yet",
    "Confirm a few mappings, then retrain. Each retraining matches your own sources again, with more and more of the others known.",
  );
  return [
    fault && h("p.problem", `The last write failed: ${fault}`),
    h("div.figures", Object.entries({ schemas, elements, mappings, domains }).map(figure)),
    section("Accuracy as the store grew", accuracy.length ? accuracyPlot(accuracy) : h("div.card", nothing)),
  ];
}

export async function learningView({ signal }) {
  const { encoder } = await api.health();
  const [summary, jobList] = [h("div.stack"), h("div")];
  let timer, drawnJobs, drawnRevision;

  const cells = (job) => [
    `Retraining ${job.id}`,
    `${when(job.created)}${job.automatic ? ", by itself" : ""}`,
    badge(job.state, TONES[job.state]),
    job.error || h("div.line", h("progress", { value: job.progress, "aria-label": "Progress" }), percent(job.progress)),
    active(job) && h("button.quiet", { onclick: () => api.cancelJob(job.id).then(poll) }, "Cancel"),
  ];
  async function poll() {
    const jobs = (await api.jobs()).slice(0, JOBS_SHOWN);
    const statistics = await api.statistics();
    // Drawing what has not changed would take the focus away.
    if (drawnRevision !== statistics.revision) fill(summary, overview(statistics));
    if (drawnJobs !== JSON.stringify(jobs)) {
      const nothing = h(
        "p.card",
        "No job has run since the server started. It retrains by itself once enough has changed.",
      );
      fill(
        jobList,
        jobs.length
          ? h("div.card.flush", table(["Job", "Started", "State", "Progress", "Action"], jobs.map(cells)))
          : nothing,
      );
    }
    [drawnRevision, drawnJobs] = [statistics.revision, JSON.stringify(jobs)];
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || poll(), jobs.some(active) ? POLL_MS.busy : POLL_MS.idle);
  }
  await poll();

  const meaning = encoder ? `Meaning is read by ${encoder}.` : "No sentence encoder is loaded.";
  return h(
    "div.page",
    pageHead(
      "Learning",
      `Decisions count at once; a retraining also tunes the weights and the gate. ${meaning}`,
      h("button.primary", { onclick: () => api.retrain().then(poll) }, "Retrain now"),
    ),
    jobList,
    summary,
  );
}
