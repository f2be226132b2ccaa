// Every call to the server. A failure is an Error whose message is for the user, with the HTTP `status` if there is one.
// A change takes the `revision` that the user last saw, or 0 for a thing that did not exist, and fails with OUTDATED
// if someone else has changed it since.
export const CONFLICT = 409;
export const OUTDATED = 412;
const NOT_FOUND = 404;
const UNAUTHORISED = 401;

/** The token lives as long as the tab. `ask(reason)` is set by the page, and resolves to whether one was entered. */
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (secret) => sessionStorage.setItem("token", secret),
  ask: undefined,
};

/** Resolves to the Response. The address is relative, so that the page also works below a proxy's prefix. */
async function send(method, parts, request = {}) {
  const { query = {}, json, file, revision } = request;
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const search = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  const secret = token.get();
  const headers = {
    ...(json && { "Content-Type": "application/json" }),
    ...(file && { "Content-Type": "application/octet-stream" }),
    ...(secret && { Authorization: `Bearer ${secret}` }),
    ...(revision !== undefined && { "If-Match": `"${revision}"` }),
  };
  const url = `v1/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
  const response = await fetch(url, { method, headers, body: file ?? JSON.stringify(json), cache: "no-store" }).catch(
    () => {
      throw new Error("The server did not answer. Check that mkb serve is running, then try again.");
    },
  );
  if (response.ok) return response;
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  if (response.status === UNAUTHORISED && (token.get() !== secret || (await token.ask(secret ? detail : "")))) {
    return send(method, parts, request);
  }
  throw Object.assign(new Error(detail), { status: response.status });
}

const call = async (...request) => (await send(...request)).json();

const orElse = (absent) => (error) => {
  if (error.status !== NOT_FOUND) throw error;
  return absent;
};

async function everything(parts, query) {
  const all = [];
  for (let after; after !== null;) {
    const page = await call("GET", parts, { query: { ...query, after, limit: 1000 } });
    all.push(...page.items);
    after = page.next;
  }
  return all;
}

export const health = () => call("GET", ["health"]);
export const statistics = () => call("GET", ["stats"]);

export const schemas = () => everything(["schemas"]);
export const schema = (id, values) => call("GET", ["schemas", id], { query: { values } });
export const versions = async (id) =>
  (await call("GET", ["schemas", id, "versions"]).catch(orElse({ items: [] }))).items;
export const diff = (id, to) => call("GET", ["schemas", id, "diff"], { query: { to } });
export const inspect = (file, options) =>
  call("POST", ["inspect"], { file, query: { filename: file.name, ...options } });
export const putSchema = (id, file, options, revision) =>
  call("PUT", ["schemas", id], { file, revision, query: { filename: file.name, ...options } });
export const attachSamples = (id, file, revision) =>
  call("POST", ["schemas", id, "samples"], { file, revision, query: { filename: file.name } });
export const deleteSchema = (id, revision) => send("DELETE", ["schemas", id], { revision });

const NO_MAPPING = { revision: 0, correspondences: [], rejected: [], unmatched: [], rules: {}, stale: [] };

export const mappings = (query) => everything(["mappings"], query);
export const mapping = (source, target) => call("GET", ["mappings", source, target]).catch(orElse(NO_MAPPING));
export const patchMapping = (source, target, json, revision) =>
  call("PATCH", ["mappings", source, target], { json, revision });
export const deleteMapping = (source, target, revision) => send("DELETE", ["mappings", source, target], { revision });
export const importMapping = (source, target, file, revision) =>
  call("POST", ["mappings", source, target, "import"], { file, revision, query: { filename: file.name } });
export async function exportMapping(source, target, query) {
  const response = await send("GET", ["mappings", source, target, "export"], { query });
  return new File([await response.blob()], response.headers.get("Content-Disposition").split('"')[1]);
}
export const valueMap = (source, target, element) =>
  call("GET", ["mappings", source, target, "value-map"], { query: { element } });
export const apply = (source, target, file, options) =>
  call("POST", ["mappings", source, target, "apply"], { file, query: { filename: file.name, ...options } });

const NO_DOMAIN = { revision: 0, constraints: [], synonyms: [], recognisers: [], hierarchy: {} };

export const domain = (id) => call("GET", ["domains", id]).catch(orElse(NO_DOMAIN));
export const putDomain = (id, json, revision) => call("PUT", ["domains", id], { json, revision });
export const deleteDomain = (id, revision) => send("DELETE", ["domains", id], { revision });
export const suggestions = async (id) => (await call("GET", ["domains", id, "suggestions"])).constraints;

export const match = (source, target, options) => call("POST", ["match"], { json: { source, target, ...options } });
export const search = async (json) => (await call("POST", ["search"], { json })).items;

export const history = (query) => call("GET", ["history"], { query });
export const undo = (change, revision) => call("POST", ["history", change, "undo"], { revision });

export const jobs = async () => (await call("GET", ["jobs"])).items;
export const retrain = () => call("POST", ["jobs"], { json: { kind: "retrain" } });
export const cancelJob = (id) => call("POST", ["jobs", id, "cancel"]);
