// The filters beside a search, each value with the number of plans that choosing it would give.
import { get } from "../api.js";
import { h } from "../dom.js";
import { later } from "../states.js";
import { number } from "../words.js";
import { changed, FILTERS, narrowed } from "./narrowing.js";

const WIDE = matchMedia("(min-width: 60rem)");
let open = WIDE.matches;
let previous = {};

/** Counting starts once `shown` settles, so that the drawings never wait for it. */
export function facets(view, asked, shown, signal) {
  async function load() {
    if (!(await shown)) return null;
    previous = await counts(asked, signal);
    return lists(view, asked, previous);
  }
  // The last search's values hold the place and the keyboard's focus, without their counts.
  const waiting = Object.keys(previous).length ? lists(view, asked, previous, { stale: true }) : undefined;
  const ontoggle = ({ target }) => (open = target.open);
  return h("details", { class: "facets", open, ontoggle }, h("summary", {}, "Filters"), later(load, waiting));
}

/** A filter in force is counted without itself, so that its other values stay on offer. */
async function counts(asked, signal) {
  const without = (name) => get("facets", narrowed({ ...asked, [name]: null }), signal);
  const found = await get("facets", narrowed(asked), signal);
  const chosen = Object.keys(found).filter((name) => asked[name]);
  const others = await Promise.all(chosen.map(async (name) => [name, (await without(name))[name]]));
  return { ...found, ...Object.fromEntries(others) };
}

function lists(view, asked, found, { stale = false } = {}) {
  const offered = Object.entries(FILTERS).filter(([name]) => found[name]?.length);
  return offered.map(([name, [heading, label]]) => {
    const item = ({ value, plans }) => {
      const chosen = asked[name] === String(value);
      const href = changed(view, asked, { [name]: !chosen && value });
      const link = { href, id: `${name}-${encodeURIComponent(value)}`, "aria-current": String(chosen) };
      return h(
        "li",
        {},
        h("a", link, h("span", {}, label(value)), " ", h("small", {}, !stale && number(plans))),
      );
    };
    return h("section", {}, h("h2", {}, heading), h("ul", {}, found[name].map(item)));
  });
}
