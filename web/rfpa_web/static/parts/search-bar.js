// A search as an address holds it: a phrase, and filters beside it. Each condition is a chip that takes it off.
import { addressWith, go } from "../address.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { form } from "../feedback.js";
import { bedrooms, capitalised, counted } from "../formatting.js";
import { phraseBox } from "./phrase-box.js";

const AREA_BAND = 20; // m²

/** Each filter's heading, and the words for one of its values. The API counts all but the last three. */
export const FILTERS = {
  bedrooms: ["Bedrooms", (count) => bedrooms(Number(count))],
  area: ["Area", (low) => `${low} to ${Number(low) + AREA_BAND} m²`],
  bathrooms: ["Bathrooms", (count) => counted(Number(count), "bathroom")],
  balconies: ["Balconies", (count) => counted(Number(count), "balcony", "balconies")],
  balcony_side: ["Balcony side", (side) => `${capitalised(side)} balcony`],
  storeys: ["Storeys", (count) => counted(Number(count), "storey")],
  project: ["Project", String],
  state: ["Unsettled", capitalised],
  category: ["Category", (path) => `Category ${shortCategory(path)}`],
  where: ["Field", (text) => text.replace(/[!<>]?=|[<>]/, (sign) => (sign === "=" ? ": " : ` ${sign} `))],
  condition: ["Condition", capitalised],
};

/** A category with its signatures cut short. Users limited to projects see signatures, not numbers. */
export const shortCategory = (path) => path.replace(/(\/\w{6})\w+/g, "$1");

/** The API's parameters for the phrase and filters in an address. No filter is ever added to the phrase. */
export function searchParameters(params) {
  const { q, area, balcony_side, storeys, state, condition = [] } = params;
  const { bedrooms, bathrooms, balconies, project, category, where } = params;
  const conditions = [
    balcony_side && `${balcony_side} balcony`,
    storeys && `${storeys} storeys`,
    state,
    ...condition,
  ];
  const band = area && `${area}:${(Number(area) + AREA_BAND - 0.0001).toFixed(4)}`; // the next band has the upper end
  return { q, conditions, area: band, bedrooms, bathrooms, balconies, project, category, where };
}

/** The present address with a phrase that stands for its own phrase and for the filters sent as `conditions`. */
export const addressAsking = (q) =>
  addressWith({ q, balcony_side: null, storeys: null, state: null, condition: null });

/** The search box, with its chips under it. It changes the present address, and keeps all else in it. */
export async function searchBar(params, signal) {
  const box = form(
    { class: "search", role: "search" },
    (values) => go(addressWith({ q: values.get("q") })),
    phraseBox(params.q, "Search", "Describe a plan: two-bed with south balcony, 60 to 75 m²"),
    h("button", { class: "primary", id: "find" }, "Search"),
  );
  return [box, await chips(params, signal)];
}

/** The conditions in force, each a link that takes it off. */
export async function chips(params, signal) {
  // The list below says why, if the phrase is refused.
  const parts = params.q ? await get("phrase", { q: params.q }, signal).catch(() => []) : [];
  const said = parts.map(({ words, without }) => chip(capitalised(words), { q: without }));
  const filters = Object.entries(FILTERS).flatMap(([name, [, label]]) => {
    const values = [params[name]].flat().filter(Boolean);
    return values.map((value) => chip(label(value), { [name]: values.filter((each) => each !== value) }));
  });
  return h("div", { class: "chips", role: "group", "aria-label": "Conditions" }, said, filters);
}

const chip = (words, changes) =>
  h("a", { href: addressWith(changes), "aria-label": `Take off ${words}` }, words);
