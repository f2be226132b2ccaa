// Paths, numbers and times as people read them.

/** The names along a JSON Pointer. */
export const segments = (path) =>
  path
    .split("/")
    .slice(1)
    .map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));

export const nameOf = (path) => segments(path).at(-1) ?? path;
export const parentOf = (path) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const trail = (path) => segments(path).join(" › ");

/** A function from each of these paths to its name. A name that repeats follows the ancestor that tells it apart. */
export function namer(paths) {
  const endings = (path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(index)).reverse();
  const times = new Map();
  for (const path of paths) for (const ending of endings(path)) times.set(ending, (times.get(ending) ?? 0) + 1);
  return (path) => {
    const names = segments(endings(path).find((ending) => times.get(ending) === 1) ?? path);
    return names.length > 2 ? `${names[0]} … ${names.at(-1)}` : names.join(" › ");
  };
}

/** Lower case, without accents or punctuation: "Ship_To" and "shipTo" are the same to a search. */
export const fold = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** A test for texts that hold every word of `query`. */
export function containing(query) {
  const words = query.split(/\s+/).map(fold).filter(Boolean);
  return (text) => {
    const folded = words.length ? fold(text) : "";
    return words.every((word) => folded.includes(word));
  };
}

/** Never rounds to a certainty. */
export function percent(share) {
  if (share <= 0 || share >= 1) return share > 0 ? "100%" : "0%";
  return share < 0.005 ? "<1%" : `${Math.min(99, Math.round(share * 100))}%`;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const when = (time) => clock.format(new Date(time));

/** The address of a view: link(["schemas", id], {element: path}). */
export function link(parts, query = {}) {
  const search = new URLSearchParams(query).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}
