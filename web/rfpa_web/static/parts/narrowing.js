// The search box and the filters, as an address holds them and as the API takes them.
import { address, go } from "../address.js";
import { h } from "../dom.js";
import { form } from "../states.js";
import { bedrooms, capitalised, counted } from "../words.js";

const BAND = 20; // m²

/** Each filter's heading, and the words for one of its values. The API counts all but the last two. */
export const FILTERS = {
  bedrooms: ["Bedrooms", (count) => bedrooms(Number(count))],
  area: ["Area", (low) => `${low} to ${Number(low) + BAND} m²`],
  bathrooms: ["Bathrooms", (count) => counted(Number(count), "bathroom")],
  balconies: ["Balconies", (count) => counted(Number(count), "balcony", "balconies")],
  balcony_side: ["Balcony side", (side) => `${capitalised(side)} balcony`],
  storeys: ["Storeys", (count) => counted(Number(count), "storey")],
  project: ["Project", String],
  state: ["Unsettled", capitalised],
  category: ["Category", (path) => `Category ${shortCategory(path)}`],
  where: ["Field", String],
};

/** A token that is limited to projects has long signatures in place of numbers. */
export const shortCategory = (path) => path.replace(/(\/\w{6})\w+/g, "$1");

/** The API's parameters for the phrase and filters in an address. */
export function narrowed({
  q,
  area,
  balcony_side,
  storeys,
  state,
  bedrooms,
  bathrooms,
  balconies,
  project,
  category,
  where,
}) {
  const phrases = [
    q?.trim(),
    balcony_side && `${balcony_side} balcony`,
    storeys && `${storeys} storeys`,
    state,
  ];
  const band = area && `${area}:${(Number(area) + BAND - 0.0001).toFixed(4)}`; // the next band has the upper end
  return {
    q: phrases.filter(Boolean).join(", "),
    area: band,
    bedrooms,
    bathrooms,
    balconies,
    project,
    category,
    where,
  };
}

/** The same view with some choices changed, from its first page. */
export const changed = (view, asked, changes) => address(view, { ...asked, page: null, ...changes });

export function searchBox(view, asked) {
  const box = {
    type: "search",
    id: "q",
    name: "q",
    value: asked.q,
    "aria-label": "Search",
    autocomplete: "off",
  };
  return form(
    { class: "search", role: "search" },
    (values) => go(changed(view, asked, { q: values.get("q") })),
    h("input", { ...box, placeholder: "Describe a plan: two-bed with south balcony, 60 to 75 m²" }),
    h("button", { class: "primary", id: "find" }, "Search"),
  );
}

/** The filters in force, each a link that takes it off. */
export function chips(view, asked) {
  const chip = ([name, [, label]]) => {
    const words = label(asked[name]);
    return h(
      "a",
      { href: changed(view, asked, { [name]: null }), "aria-label": `Remove filter ${words}` },
      words,
    );
  };
  return h(
    "div",
    { class: "chips" },
    Object.entries(FILTERS)
      .filter(([name]) => asked[name])
      .map(chip),
  );
}
