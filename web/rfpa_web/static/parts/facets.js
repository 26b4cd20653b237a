// The filters beside a search, each value with the number of plans that choosing it would give.
import { addressWith } from "../address.js";
import { get } from "../api.js";
import { h, link, list, section } from "../dom.js";
import { loadLater } from "../feedback.js";
import { capitalised, number } from "../formatting.js";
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
  const count = (changes, fields) =>
    get("facets", { ...searchParameters({ ...params, ...changes }), fields }, signal);
  const names = await get("fields", {}, signal);
  const inForce = names.filter((key) => otherFields(params, key).length < params.where.length);
  const found = await count(
    {},
    names.filter((key) => params.facet.includes(key) && !inForce.includes(key)),
  );
  async function recountFilter(name) {
    found[name] = (await count({ [name]: null }))[name];
  }
  async function recountField(key) {
    found.fields[key] = (await count({ where: otherFields(params, key) }, key)).fields[key];
  }
  const chosen = Object.keys(FILTERS).filter((name) => found[name] && params[name]);
  await Promise.all([...chosen.map(recountFilter), ...inForce.map(recountField)]);
  return { ...found, names };
}

/** The address's `where`, without any value that is chosen for one field. */
const otherFields = (params, key) => params.where.filter((each) => !each.startsWith(`${key}=`));

function lists(params, found, { stale = false } = {}) {
  function item(id, label, plans, chosen, changes) {
    const attributes = { href: addressWith(changes), id, "aria-current": String(chosen) };
    return h("a", attributes, h("span", {}, label), " ", h("small", {}, !stale && number(plans)));
  }
  function filter([name, [heading, label]]) {
    const items = found[name].map(({ value, plans }) => {
      const chosen = params[name] === String(value);
      return item(`${name}-${encodeURIComponent(value)}`, label(value), plans, chosen, {
        [name]: !chosen && value,
      });
    });
    return section(heading, list(items));
  }
  function ownField(key) {
    const items = found.fields[key].map(({ value, plans }) => {
      const test = `${key}=${value}`;
      const chosen = params.where.includes(test);
      const changes = {
        where: [...otherFields(params, key), !chosen && test],
        facet: [...new Set([...params.facet, key])],
      };
      return item(`where-${encodeURIComponent(test)}`, String(value), plans, chosen, changes);
    });
    return section(
      capitalised(key),
      items.length ? list(items) : h("small", {}, "None of these plans has it."),
    );
  }
  const opener = (key) =>
    link(addressWith({ facet: [...params.facet, key], page: params.page }), capitalised(key));
  const closed = found.names.filter((key) => !Object.hasOwn(found.fields, key));
  return [
    Object.entries(FILTERS)
      .filter(([name]) => found[name]?.length)
      .map(filter),
    found.names.filter((key) => !closed.includes(key)).map(ownField),
    closed.length > 0 && section("Count by an own field", list(closed.map(opener))),
  ];
}
