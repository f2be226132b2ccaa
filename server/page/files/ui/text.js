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

/** Never rounds up to a certainty. */
export const percent = (share) => `${share < 1 ? Math.min(99, Math.round(share * 100)) : 100}%`;

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const when = (time) => clock.format(new Date(time));

/** The address of a view: link(["schemas", id], {element: path}). */
export function link(parts, query = {}) {
  const search = new URLSearchParams(query).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}
