// The filters beside a search, each value with the number of plans that choosing it would give.
import { addressWith } from "../address.js";
import { get } from "../api.js";
import { h, list, section } from "../dom.js";
import { loadLater } from "../feedback.js";
import { number } from "../formatting.js";
import { FILTERS, searchParameters } from "./search-bar.js";

const WIDE = matchMedia("(min-width: 60rem)");
let open = WIDE.matches;
let previous = {};

/** Counting starts once `shown` settles, so that the drawings never wait for it. */
export function facets(params, shown, signal) {
  async function load() {
    if (!(await shown)) return null;
    previous = await counts(params, signal);
    return lists(params, previous);
  }
  // The last search's values hold the place and the keyboard's focus, without their counts.
  const waiting = Object.keys(previous).length ? lists(params, previous, { stale: true }) : undefined;
  const ontoggle = ({ target }) => (open = target.open);
  return h(
    "details",
    { class: "facets", open, ontoggle },
    h("summary", {}, "Filters"),
    loadLater(load, waiting),
  );
}

/** A filter in force is counted without itself, so that its other values stay on offer. */
async function counts(params, signal) {
  const without = (name) => get("facets", searchParameters({ ...params, [name]: null }), signal);
  const found = await get("facets", searchParameters(params), signal);
  const chosen = Object.keys(found).filter((name) => params[name]);
  const others = await Promise.all(chosen.map(async (name) => [name, (await without(name))[name]]));
  return { ...found, ...Object.fromEntries(others) };
}

function lists(params, found, { stale = false } = {}) {
  const offered = Object.entries(FILTERS).filter(([name]) => found[name]?.length);
  return offered.map(([name, [heading, label]]) => {
    const item = ({ value, plans }) => {
      const chosen = params[name] === String(value);
      const href = addressWith({ [name]: !chosen && value });
      const attributes = { href, id: `${name}-${encodeURIComponent(value)}`, "aria-current": String(chosen) };
      return h("a", attributes, h("span", {}, label(value)), " ", h("small", {}, !stale && number(plans)));
    };
    return section(heading, list(found[name].map(item)));
  });
}
