// The queues of plans whose bedroom count or north is unsettled. One entry is in hand, and a key moves to the next.
import { address, planAddress, updateAddress } from "../address.js";
import { get, isEditor } from "../api.js";
import { controls, fill, h, link, masthead, remark, section } from "../dom.js";
import { caption, grid, pager, thumbnail } from "../parts/cards.js";
import { reviewReasons } from "../parts/corrections.js";
import { chips } from "../parts/filters.js";
import { northForm } from "../parts/north.js";
import { schedule } from "../parts/schedule.js";
import { planDrawing, upBearing } from "../parts/drawing.js";
import { action, empty, failure, forgetDrafts } from "../feedback.js";
import { number } from "../formatting.js";
import { summary } from "./plan.js";

const QUEUES = {
  bedrooms: { label: "Bedroom count", clear: "No plan's bedroom count is in doubt." },
  north: { label: "North unknown", clear: "Every plan's north is known." },
};
const TAKES_LETTERS = "select, textarea, input:not([type=number], [type=checkbox], [type=radio]), dialog *";

export async function review(params, signal) {
  const lack = Object.hasOwn(QUEUES, params.lack) ? params.lack : "bedrooms";
  const { project } = params;
  const tabs = h("nav", { class: "switch", "aria-label": "Queues" });
  const [bar, panel, rest] = [h("div", { class: "tally" }), h("div"), h("div")];

  /** Take an entry in hand; without `id`, the first of the page. */
  async function take(id, { step = false } = {}) {
    const page = Math.max(1, parseInt(params.page) || 1);
    const queue = await get("review/queue", { lack, project, id, page }, signal);
    const shown = queue.id && (await planPanel(queue.id, lack, params, signal).catch(failure));
    if (signal.aborted) return;
    // The address names the plan, so that it stays in hand once a correction takes it out of the queue.
    updateAddress({ id: queue.id, page: null }, { step });
    fill(panel, shown);
    fill(tabs, queueTabs(queue, lack, project));
    fill(bar, queue.id && [heading(queue, lack), steps(queue, moveTo)]).hidden = !queue.id;
    fill(rest, entries(queue, lack, project));
  }
  function moveTo(id) {
    forgetDrafts();
    return take(id, { step: true });
  }
  function onkeydown(event) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key.toLowerCase() !== "n" || modified || event.target.matches(TAKES_LETTERS)) return;
    event.preventDefault();
    bar.querySelector(event.shiftKey ? "#previous" : "#next")?.click();
  }

  await take(params.id);
  addEventListener("keydown", onkeydown, { signal });
  const about = isEditor()
    ? "A correction outlasts a new upload of the same file."
    : "Only an editor can settle these.";
  return ["Review", masthead("Review", about, tabs), chips("review", { lack, project }), bar, panel, rest];
}

function queueTabs({ counts }, lack, project) {
  return Object.entries(QUEUES).map(([name, { label }]) => {
    const to = { href: address("review", { lack: name, project }), "aria-current": String(name === lack) };
    return h("a", to, `${label} `, h("small", {}, number(counts[name])));
  });
}

function heading({ id, position, counts }, lack) {
  const place = position
    ? `${number(position)} of ${number(counts[lack])}`
    : `Settled · ${number(counts[lack])} left in the queue`;
  return h(
    "div",
    {},
    h("h2", {}, link(planAddress(id), id)),
    h("p", { class: "words", role: "status" }, place),
  );
}

function steps({ position, previous, next }, moveTo) {
  const step = (label, id, keys, attributes) =>
    action([label, h("kbd", { "aria-hidden": "true" }, keys)], () => moveTo(id), {
      id: label.toLowerCase(),
      "aria-keyshortcuts": keys,
      ...attributes,
    });
  return (
    next &&
    controls(
      step("Previous", previous, "Shift+N"),
      step("Next", next, "N", { class: !position && "primary" }),
    )
  );
}

function entries({ id, plans, counts, page, page_size }, lack, project) {
  if (!counts[lack]) return empty(QUEUES[lack].clear);
  const entry = (plan) => {
    const href = address("review", { lack, project, id: plan.plan_id });
    const to = { href, "aria-current": String(plan.plan_id === id) };
    return h("li", { class: "card" }, h("a", to, thumbnail(plan), h("div", {}, caption(plan))));
  };
  return [
    section("In the queue", grid(plans.map(entry), "queue")),
    pager("review", { lack, project, page }, counts[lack], page_size),
  ];
}

async function planPanel(id, lack, params, signal) {
  const plan = await get("plan", { id }, signal);
  const figure = await planDrawing(plan, params, signal);
  const about = remark(summary(plan), plan.north === null && " · north unknown");
  const rooms = section("Rooms", about, schedule(plan, figure, { editable: isEditor() }));
  const north = isEditor() && section("North", northForm(plan, upBearing(figure)));
  const forms = h("div", {}, reviewReasons(plan), lack === "north" ? [north, rooms] : [rooms, north]);
  return h("div", { class: "spread" }, figure, forms);
}
