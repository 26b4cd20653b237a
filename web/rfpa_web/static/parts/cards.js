// Plans as a grid of drawings.
import { planAddress } from "../address.js";
import { h, link, remark, svgElement } from "../dom.js";
import { headline, needsReview, squareMetres } from "../formatting.js";
import { compareButton } from "./compare-button.js";

/** What a list of plans can be sorted by. */
export const PLAN_ORDERS = {
  name: "Name",
  project: "Project",
  area: "Area",
  bedrooms: "Bedrooms",
  bathrooms: "Bathrooms",
  balconies: "Balconies",
  storeys: "Storeys",
};

/** A list of similar or fitting plans holds the best so many, which is all that the API gives. */
export const RANKED = { plans: 100, pageSize: 24 };

export const grid = (cards, kind = "") => h("ul", { class: `grid ${kind}` }, cards);

/** A grid of plans' cards. `details` gives what stands under a plan's name. */
export function planGrid(plans, details = () => null, kind = "") {
  const cards = plans.map((plan) => card(plan, details(plan)));
  return grid(cards, kind);
}

function card(plan, details) {
  const preview = link(planAddress(plan.plan_id), thumbnail(plan), caption(plan));
  return h("li", { class: "card" }, preview, details, compareButton(plan.plan_id));
}

export const thumbnail = (plan) =>
  h("div", { class: "thumbnail", "aria-hidden": "true" }, svgElement(plan.thumbnail));

export function caption(plan) {
  const size = [plan.storeys > 1 && `${plan.storeys} storeys`, plan.area !== null && squareMetres(plan.area)];
  const title = h("b", { class: needsReview(plan) && "warning" }, headline(plan));
  return [
    h("p", { class: "headline" }, title, h("span", {}, size.filter(Boolean).join(" · "))),
    h("p", { class: "name" }, plan.name),
    remark(plan.project, plan.north === null && " · north unknown"),
  ];
}
