// Plans as a grid of drawings, with how many there are and how to reach the rest.
import { address, planAddress } from "../address.js";
import { h, picture } from "../dom.js";
import { capitalised, counted, headline, needsReview, number, squareMetres } from "../words.js";
import { compareButton } from "./comparing.js";

export const PAGE = 48;
const QUEUES = ["bedrooms", "north"];

export const grid = (cards, kind = "") => h("ul", { class: `grid ${kind}` }, cards);

/** A plan's card. `more` stands under its name. */
export function card(plan, ...more) {
  const link = h("a", { href: planAddress(plan.plan_id) }, thumbnail(plan), caption(plan));
  return h("li", { class: "card" }, link, more, compareButton(plan.plan_id));
}

export const thumbnail = (plan) =>
  h("div", { class: "thumbnail", "aria-hidden": "true" }, picture(plan.thumbnail));

export function caption(plan) {
  const size = [plan.storeys > 1 && `${plan.storeys} storeys`, plan.area !== null && squareMetres(plan.area)];
  return [
    h(
      "p",
      { class: "headline" },
      h("b", { class: needsReview(plan) && "warning" }, headline(plan)),
      h("span", {}, size.filter(Boolean).join(" · ")),
    ),
    h("p", { class: "name" }, plan.name),
    h("p", { class: "words" }, plan.project, plan.north === null && " · north unknown"),
  ];
}

/** How many were found, and how the search was read, beside some controls. */
export function tally(count, reading, ...controls) {
  const read =
    Boolean(reading) && reading !== "all plans" && h("span", { class: "reading" }, `Read as: ${reading}`);
  const figures = h("p", { role: "status" }, h("b", {}, count), " ", read);
  return h("div", { class: "tally" }, figures, h("div", { class: "controls" }, controls));
}

/** The plans that a search could not tell, and why. What follows a note's semicolon is advice for a terminal. */
export function leftOut({ left_out, notes }, project) {
  return Object.keys(left_out).map((lack, index) => {
    const queue =
      QUEUES.includes(lack) && h("a", { href: address("review", { lack, project }) }, "See the queue");
    const words = notes
      ? notes[index].split(/;|\.$/)[0]
      : `left out ${counted(left_out[lack], "plan")} with unknown ${lack}`;
    return h("p", { class: "note" }, capitalised(words), ". ", queue);
  });
}

const pageOf = (asked) => Math.max(1, parseInt(asked.page) || 1);

/** What the API needs to give the page that an address names. */
export const paging = (asked, size = PAGE) => ({
  limit: size,
  offset: (pageOf(asked) - 1) * size,
  thumbnails: true,
});

export function pager(view, asked, total, size = PAGE) {
  const [page, last] = [pageOf(asked), Math.max(1, Math.ceil(total / size))];
  const link = (to, label) =>
    h(
      "a",
      { class: "button", href: address(view, { ...asked, page: to > 1 && to }), "data-top": true },
      label,
    );
  if (last === 1 && page === 1) return null;
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    page > 1 && link(Math.min(page - 1, last), "Previous"),
    h("span", {}, page > last ? "This is past the last page." : `Page ${number(page)} of ${number(last)}`),
    page < last && link(page + 1, "Next"),
  );
}
