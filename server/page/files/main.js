// The frame of the page: it shows the view that the address names.
// A view is an async function of ({parts, query, signal, reload}) to its content. The signal aborts when the user leaves.
import * as api from "./api.js";
import { domainView } from "./browse/domain.js";
import { historyView } from "./browse/history.js";
import { learningView } from "./browse/learning.js";
import { mappingsView } from "./browse/mappings.js";
import { schemaView } from "./browse/schema.js";
import { schemasView, searchView } from "./browse/schemas.js";
import { startView } from "./browse/start.js";
import { showKeys } from "./help.js";
import { workspaceView } from "./review/workspace.js";
import { ask, notify } from "./ui/dialogs.js";
import { h } from "./ui/dom.js";
import { bindKeys } from "./ui/keys.js";
import { link } from "./ui/text.js";
import { emptyState, field, loadInto } from "./ui/widgets.js";

// The first part of the address, and how many follow it: [the section to mark, the view].
const ROUTES = new Map([
  ["/0", ["match", startView]],
  ["match/2", ["match", workspaceView]],
  ["schemas/0", ["schemas", schemasView]],
  ["schemas/1", ["schemas", schemaView]],
  ["domains/1", ["schemas", domainView]],
  ["search/0", ["schemas", searchView]],
  ["mappings/0", ["mappings", mappingsView]],
  ["history/0", ["history", historyView]],
  ["learning/0", ["learning", learningView]],
]);

const unknownView = async () =>
  emptyState("No such page", "Check the address.", h("a.button", { href: "#/" }, "Go to the start"));

const main = document.querySelector("main");
let leaving;

async function route() {
  leaving?.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, search] = location.hash.slice(2).split("?");
  const [name, ...parts] = path.split("/");
  const [section, view] = ROUTES.get(`${name}/${parts.length}`) ?? ["", unknownView];
  for (const anchor of document.querySelectorAll("#top nav a")) {
    anchor.ariaCurrent = anchor.dataset.section === section ? "page" : null;
  }
  const { token, ...query } = Object.fromEntries(new URLSearchParams(search));
  // The Python client's private server hands over its token in the address, which must not keep it.
  if (token) {
    api.token.set(token);
    history.replaceState(null, "", `#/${path}?${new URLSearchParams(query)}`);
  }
  main.focus();
  await loadInto(
    main,
    view === workspaceView ? "Matching…" : "Loading…",
    async () => view({ parts: parts.map(decodeURIComponent), query, signal, reload: route }),
    signal,
  );
  if (!signal.aborted) document.title = [main.querySelector("h1")?.textContent, "mkb"].filter(Boolean).join(" · ");
}

function setUpToken() {
  const button = document.getElementById("token");
  const prompt = async (refusal) => {
    const input = h("input", {
      type: "password",
      name: "secret",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      autocomplete: "off",
    });
    const fields = [refusal && h("p.problem", refusal), field("Token", input, "It is kept until you close this tab.")];
    const answer = await ask("This server needs a token", fields, "Continue");
    if (answer) api.token.set(answer.secret.trim());
    button.hidden = !api.token.get();
    return Boolean(answer);
  };
  // Requests that are refused together share one dialog.
  let asking;
  api.token.ask = (refusal) => (asking ??= prompt(refusal).finally(() => (asking = undefined)));
  button.hidden = !api.token.get();
  button.addEventListener("click", async () => (await api.token.ask("")) && route());
}

function setUpTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const other = () => (document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  const show = () => {
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    button.textContent = other() === "dark" ? "Dark" : "Light";
    window.dispatchEvent(new Event("themechange"));
  };
  button.addEventListener("click", () => {
    localStorage.setItem("theme", other());
    show();
  });
  system.addEventListener("change", show);
  show();
}

const searchForm = document.getElementById("search");
searchForm.addEventListener("submit", (event) => {
  event.preventDefault();
  const words = searchForm.words.value.trim();
  if (words) location.hash = link(["search"], { words });
});
document.getElementById("help").addEventListener("click", showKeys);
bindKeys({ "?": showKeys, "/": () => searchForm.words.select() });

// So a click handler needs no catch of its own.
window.addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message, { error: true });
  if (event.reason.name === "Error") event.preventDefault(); // a TypeError or the like is a fault of the page, and is logged
});
// A file dropped beside its place must not replace the page.
for (const type of ["dragover", "drop"]) window.addEventListener(type, (event) => event.preventDefault());
window.addEventListener("hashchange", route);
setUpToken();
setUpTheme();
route();
