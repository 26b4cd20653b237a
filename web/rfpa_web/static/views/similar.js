// The plans similar to one plan, and its copies.
import { address, addressWith, go, planAddress } from "../address.js";
import { request } from "../api.js";
import { checkbox, h, link, masthead } from "../dom.js";
import { PLAN_ORDERS, planGrid, RANKED } from "../parts/cards.js";
import { listing } from "../parts/listing.js";
import { searchBar, searchParameters } from "../parts/search-bar.js";
import { empty, loadSoon } from "../feedback.js";
import { capitalised, number } from "../formatting.js";

const DIFFERENCES_SHOWN = 2; // on a card

export async function similar(params, signal) {
  const { id, any_orientation, copies } = params;
  const wanted = { id, any_orientation, one_per_type: !copies, k: RANKED.plans, thumbnails: true };
  function option(label, id, name) {
    const onchange = ({ target }) => go(addressWith({ [name]: target.checked }));
    return checkbox(label, { id, checked: Boolean(params[name]), onchange });
  }
  const results = () =>
    listing(params, {
      ask: (more) => request("similar", { ...wanted, ...searchParameters(params), ...more }, { signal }),
      size: RANKED.pageSize,
      noun: "nearest plan",
      none: neighbours(id, []),
      usual: "Nearest first",
      orders: { rfp_iou: "Overlap", ...PLAN_ORDERS },
      show: (found) => neighbours(id, found.plans),
      plans: true,
      buttons: [
        option("Turned or mirrored too", "turned", "any_orientation"),
        option("Every copy", "every-copy", "copies"),
      ],
    });
  const heading = masthead("Similar plans", ["The nearest to ", linkTo(id), ", each with what differs."]);
  return [`Similar to ${id}`, heading, await Promise.all([searchBar(params, signal), loadSoon(results)])];
}

export async function copies(params, signal) {
  const { id } = params;
  return [
    `Copies of ${id}`,
    masthead("One type", ["Every instance of ", linkTo(id), ", turned or mirrored as it may be."]),
    await listing(params, {
      ask: (more) => request("instances", { id, thumbnails: true, ...more }, { signal }),
      noun: "instance",
      orders: PLAN_ORDERS,
      show: (found) => planGrid(found.plans),
      plans: true,
    }),
  ];
}

/** The plans nearest to `id`, each with what differs. */
export function neighbours(id, plans) {
  function about({ plan_id, difference, instances }) {
    const points = difference.split("; ");
    const more =
      points.length > DIFFERENCES_SHOWN && h("small", {}, `; and ${points.length - DIFFERENCES_SHOWN} more`);
    return [
      h("p", { class: "difference" }, capitalised(points.slice(0, DIFFERENCES_SHOWN).join("; ")), more),
      h("a", { class: "more", href: address("compare", { a: id, b: plan_id }) }, "Side by side"),
      instances > 1 &&
        h(
          "a",
          { class: "more", href: address("copies", { id: plan_id }) },
          `One of ${number(instances)} copies`,
        ),
    ];
  }
  return plans.length ? planGrid(plans, about) : empty("There is no other plan to set beside it.");
}

const linkTo = (id) => link(planAddress(id), id);
