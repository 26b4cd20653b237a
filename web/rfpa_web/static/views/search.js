// Plans, or flat types, that a phrase and filters describe.
import { address, addressWith, go } from "../address.js";
import { isEditor, request } from "../api.js";
import { checkbox, h, link, masthead } from "../dom.js";
import { PLAN_ORDERS, planGrid } from "../parts/cards.js";
import { facets } from "../parts/facets.js";
import { listing } from "../parts/listing.js";
import { searchBar, searchParameters } from "../parts/search-bar.js";
import { empty, loadSoon } from "../feedback.js";
import { capitalised, counted } from "../formatting.js";

export async function search(params, signal) {
  const wanted = { ...searchParameters(params), one_per_type: params.one_per_type, thumbnails: true };
  const onchange = ({ target }) => go(addressWith({ one_per_type: target.checked }));
  let startCounting;
  const shown = new Promise((resolve) => (startCounting = resolve));

  async function results() {
    const nodes = await listing(params, {
      ask: (more) => request("plans", { ...wanted, ...more }, { signal }),
      noun: "plan",
      none: noResults,
      orders: {
        ...PLAN_ORDERS,
        gia: "GIA",
        ...Object.fromEntries(params.facet.map((key) => [key, capitalised(key)])),
      },
      show: (found) => planGrid(found.plans),
      plans: true,
      buttons: checkbox("One plan a type", { id: "once", checked: Boolean(params.one_per_type), onchange }),
    }).catch((error) => {
      startCounting(false);
      throw error;
    });
    requestAnimationFrame(() => setTimeout(startCounting, 0, true));
    return nodes;
  }

  const [bar, found] = await Promise.all([searchBar(params, signal), loadSoon(results)]);
  return [
    params.q || "Search",
    h("h1", { class: "unseen" }, "Search"),
    bar,
    h("div", { class: "beside" }, facets(params, shown, signal), found),
  ];
}

export async function types(params, signal) {
  const copiesLink = ({ plan_id: id, instances }) =>
    h("a", { class: "more", href: address("copies", { id }) }, counted(instances, "instance"));
  const results = () =>
    listing(params, {
      ask: (more) => request("types", { ...searchParameters(params), thumbnails: true, ...more }, { signal }),
      noun: "type",
      none: noResults,
      usual: "Most used first",
      orders: { instances: "Instances", ...PLAN_ORDERS },
      show: (found) => planGrid(found.plans, copiesLink),
      plans: true,
    });
  const heading = masthead("Types", "Each flat once, however often it is repeated, turned or mirrored.");
  return ["Types", heading, await Promise.all([searchBar(params, signal), loadSoon(results)])];
}

function noResults({ reading }) {
  if (reading !== "all plans") return empty("No plan matches.", "Take off a condition, or try other words.");
  const advice = isEditor()
    ? link(address("upload"), "Upload the first plans")
    : "An editor can upload some.";
  return empty("There are no plans here yet.", advice);
}
