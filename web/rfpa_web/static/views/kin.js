// The plans akin to one plan: those like it, and its copies.
import { address, go, planAddress } from "../address.js";
import { get } from "../api.js";
import { h, masthead, tick } from "../dom.js";
import { card, grid, leftOut, PAGE, pager, paging, tally } from "../parts/cards.js";
import { download } from "../parts/download.js";
import { changed, chips, narrowed, searchBox } from "../parts/narrowing.js";
import { empty, soon } from "../states.js";
import { capitalised, counted } from "../words.js";

const POINTS = 2; // of difference on a card

export async function similar(asked, signal) {
  const { id, any_orientation } = asked;
  async function results() {
    const found = await get(
      "similar",
      { id, any_orientation, k: PAGE / 2, thumbnails: true, ...narrowed(asked) },
      signal,
    );
    const onchange = ({ target }) => go(changed("similar", asked, { any_orientation: target.checked }));
    const turned = tick("Turned or mirrored too", {
      id: "turned",
      checked: Boolean(any_orientation),
      onchange,
    });
    const ids = found.plans.map((plan) => plan.plan_id);
    return [
      tally(
        counted(ids.length, "nearest plan"),
        found.reading,
        turned,
        ids.length > 0 && download({ id: ids }),
      ),
      leftOut(found, asked.project),
      neighbours(id, found.plans),
    ];
  }
  const heading = masthead("Similar plans", ["The nearest to ", linkTo(id), ", each with what differs."]);
  return [
    `Similar to ${id}`,
    heading,
    searchBox("similar", asked),
    chips("similar", asked),
    await soon(results),
  ];
}

export async function copies(asked, signal) {
  const found = await get("instances", { id: asked.id, ...paging(asked) }, signal);
  return [
    `Copies of ${asked.id}`,
    masthead("One type", ["Every instance of ", linkTo(asked.id), ", turned or mirrored as it may be."]),
    tally(counted(found.total, "instance")),
    grid(found.plans.map((plan) => card(plan))),
    pager("copies", asked, found.total),
  ];
}

/** The plans nearest to `id`, each with what differs. */
export function neighbours(id, plans) {
  function about({ plan_id, difference }) {
    const points = difference.split("; ");
    const more = points.length > POINTS && h("small", {}, `; and ${points.length - POINTS} more`);
    return [
      h("p", { class: "difference" }, capitalised(points.slice(0, POINTS).join("; ")), more),
      h("a", { class: "more", href: address("compare", { a: id, b: plan_id }) }, "Side by side"),
    ];
  }
  return plans.length
    ? grid(plans.map((plan) => card(plan, about(plan))))
    : empty("There is no other plan to set beside it.");
}

const linkTo = (id) => h("a", { href: planAddress(id) }, id);
