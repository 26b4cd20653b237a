// The plans similar to one plan, and its copies.
import { address, go, planAddress } from "../address.js";
import { get } from "../api.js";
import { checkbox, h, link, masthead } from "../dom.js";
import { leftOut, PAGE_SIZE, pager, paging, planGrid, resultsHeader } from "../parts/cards.js";
import { download } from "../parts/download.js";
import { addressWith, chips, searchBox, searchParameters } from "../parts/filters.js";
import { empty, loadSoon } from "../feedback.js";
import { capitalised, counted, number } from "../formatting.js";

const DIFFERENCES_SHOWN = 2; // on a card

export async function similar(params, signal) {
  const { id, any_orientation, copies } = params;
  async function results() {
    const wanted = {
      id,
      any_orientation,
      one_per_type: !copies,
      k: PAGE_SIZE / 2,
      thumbnails: true,
      ...searchParameters(params),
    };
    const found = await get("similar", wanted, signal);
    const option = (label, id, name) => {
      const onchange = ({ target }) => go(addressWith("similar", params, { [name]: target.checked }));
      return checkbox(label, { id, checked: Boolean(params[name]), onchange });
    };
    const options = [
      option("Turned or mirrored too", "turned", "any_orientation"),
      option("Every copy", "every-copy", "copies"),
    ];
    const ids = found.plans.map((plan) => plan.plan_id);
    const buttons = [options, ids.length > 0 && download({ id: ids })];
    return [
      resultsHeader(counted(ids.length, "nearest plan"), found.reading, buttons),
      leftOut(found, params.project),
      neighbours(id, found.plans),
    ];
  }
  const heading = masthead("Similar plans", ["The nearest to ", linkTo(id), ", each with what differs."]);
  const search = [searchBox("similar", params), chips("similar", params)];
  return [`Similar to ${id}`, heading, search, await loadSoon(results)];
}

export async function copies(params, signal) {
  const found = await get("instances", { id: params.id, ...paging(params) }, signal);
  return [
    `Copies of ${params.id}`,
    masthead("One type", ["Every instance of ", linkTo(params.id), ", turned or mirrored as it may be."]),
    resultsHeader(counted(found.total, "instance")),
    planGrid(found.plans),
    pager("copies", params, found.total),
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
