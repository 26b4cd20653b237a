// The plans whose bedroom count or north is unsettled, and the desk at which an editor settles one.
import { address, note, planAddress } from "../address.js";
import { get, isEditor } from "../api.js";
import { h, masthead, section } from "../dom.js";
import { caption, pager, paging, thumbnail } from "../parts/cards.js";
import { doubts } from "../parts/correcting.js";
import { chips } from "../parts/narrowing.js";
import { northForm } from "../parts/north.js";
import { schedule } from "../parts/schedule.js";
import { sheet, upIn } from "../parts/sheet.js";
import { empty, soon } from "../states.js";
import { number } from "../words.js";
import { summary } from "./plan.js";

const SHOWN = 12;
const QUEUES = {
  bedrooms: { label: "Bedroom count", q: "needs review", clear: "No plan's bedroom count is in doubt." },
  north: { label: "North unknown", q: "north unknown", clear: "Every plan's north is known." },
};

export async function review(asked, signal) {
  const lack = asked.lack === "north" ? "north" : "bedrooms";
  const { project } = asked;
  const listed = async ([name, { q }]) => [
    name,
    await get("plans", { q, project, ...(name === lack ? paging(asked, SHOWN) : { limit: 0 }) }, signal),
  ];
  const found = Object.fromEntries(await Promise.all(Object.entries(QUEUES).map(listed)));
  const { plans, total } = found[lack];
  // The address names the plan, so that it stays on the desk once a correction takes it out of the queue.
  const id = asked.id ?? plans[0]?.plan_id;
  note({ id });

  const tab = ([name, { label }]) =>
    h(
      "a",
      { href: address("review", { lack: name, project }), "aria-current": String(name === lack) },
      `${label} `,
      h("small", {}, number(found[name].total)),
    );
  const linkTo = (plan) => address("review", { ...asked, id: plan.plan_id });
  const entry = (plan) =>
    h(
      "li",
      { class: "card" },
      h(
        "a",
        { href: linkTo(plan), "aria-current": String(plan.plan_id === id) },
        thumbnail(plan),
        h("div", {}, caption(plan)),
      ),
    );
  const following = plans[plans.findIndex((plan) => plan.plan_id === id) + 1];
  const next = following && h("a", { class: "button", href: linkTo(following) }, "Next plan");
  const about = isEditor()
    ? "A correction outlasts a new upload of the same file."
    : "Only an editor can settle these.";
  return [
    "Review",
    masthead(
      "Review",
      about,
      h("nav", { class: "switch", "aria-label": "Queues" }, Object.entries(QUEUES).map(tab)),
    ),
    chips("review", { lack, project }),
    id && (await soon(() => desk(id, lack, next, asked, signal))),
    total
      ? section("In the queue", h("ul", { class: "grid queue" }, plans.map(entry)))
      : empty(QUEUES[lack].clear),
    pager("review", { ...asked, id: null }, total, SHOWN),
  ];
}

async function desk(id, lack, next, asked, signal) {
  const plan = await get("plan", { id }, signal);
  const figure = await sheet(plan, asked, signal);
  const name = h(
    "div",
    {},
    h("h2", {}, h("a", { href: planAddress(id) }, id)),
    h("p", { class: "words" }, summary(plan), plan.north === null && " · north unknown"),
  );
  const rooms = section("Rooms", schedule(plan, figure, { editable: isEditor() }));
  const north = isEditor() && section("North", northForm(plan, upIn(figure)));
  return [
    h("div", { class: "tally" }, name, next),
    h(
      "div",
      { class: "spread" },
      figure,
      h("div", {}, doubts(plan), lack === "north" ? [north, rooms] : [rooms, north]),
    ),
  ];
}
