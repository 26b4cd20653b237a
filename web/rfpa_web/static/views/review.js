// The queues of what a person has yet to settle. One entry is in hand, and a key moves to the next.
import { address, go, planAddress, updateAddress } from "../address.js";
import { get, isEditor } from "../api.js";
import { controls, fill, h, link, masthead, remark, section } from "../dom.js";
import { floorEditor } from "../editor/editor.js";
import { caption, grid, thumbnail } from "../parts/cards.js";
import { removeButton } from "../parts/corrections.js";
import { pageOf, pager } from "../parts/listing.js";
import { chips } from "../parts/search-bar.js";
import { northForm } from "../parts/north.js";
import { schedule } from "../parts/schedule.js";
import { planDrawing, upBearing } from "../parts/drawing.js";
import { action, empty, failure, forgetDrafts, loadLater } from "../feedback.js";
import { needsReview, number } from "../formatting.js";
import { summary } from "./plan.js";

const QUEUES = {
  bedrooms: { label: "Bedrooms", state: "needs review", clear: "No plan's bedroom count is in doubt." },
  north: { label: "North", state: "north unknown", clear: "Every plan's north is known." },
  dwellings: { label: "To trace", clear: "No drawing is waiting to be traced." },
};
const TAKES_LETTERS = "select, textarea, input:not([type=number], [type=checkbox], [type=radio]), dialog *";
let formsAreOpen = false;

export async function review(params, signal) {
  const lack = Object.hasOwn(QUEUES, params.lack) ? params.lack : "bedrooms";
  const { project } = params;
  const tabs = h("nav", { class: "switch", "aria-label": "Queues" });
  const [bar, panel, forms, rest] = [h("div", { class: "tally" }), h("div"), h("div"), h("div")];
  const placeOf = (id, page) => get("review/queue", { lack, project, id, page }, signal);
  let editor, queue;

  /** Take an entry in hand; without `id`, the first of the page. */
  async function take(id, { step = false } = {}) {
    const found = await placeOf(id, pageOf(params));
    const opening = lack === "north" ? planPanel : openFloor;
    const shown = found.id && (await opening(found.id, lack, params, signal).catch(failure));
    if (signal.aborted) return;
    // The address names the entry, so that it stays in hand once a correction takes it out of the queue.
    updateAddress({ id: found.id, page: null }, { step });
    if (panel.firstChild !== shown) fill(panel, shown);
    showQueue(found);
  }

  async function openFloor(id) {
    if (editor) await editor.open({ id });
    else editor = await floorEditor({ id, signal });
    return editor.element;
  }

  function showQueue(found) {
    queue = found;
    const floor = editor?.element === panel.firstChild && editor.floor;
    const drawing = floor?.whole && floor.id === queue.id && floor.file;
    const removing = drawing && queue.position && isEditor() && removeButton(queue.id, leave, drawing);
    fill(tabs, queueTabs(queue, lack, project));
    fill(bar, queue.id && [heading(queue, lack, drawing), controls(removing, steps(queue, moveTo))]);
    fill(forms, floor && !drawing && planForms(queue.id, params, signal));
    fill(rest, entries(queue, lack, project));
  }

  /** If an edit leaves the plan in hand off the floor, another there takes its place; failing that, the floor. */
  async function followEdit({ detail: { floor } }) {
    const before = queue.id;
    const flats = lack === "bedrooms" ? floor.dwellings.filter((each) => !each.retired) : [];
    const flat =
      flats.find((each) => each.plan_id === before) ?? flats.find((each) => each.needs_review) ?? flats[0];
    const id = flat?.plan_id ?? floor.id;
    const found = await placeOf(id).catch(() => null); // the editor shows an outage itself
    if (!found || signal.aborted || queue.id !== before) return;
    updateAddress({ id });
    showQueue(found);
  }

  function moveTo(id) {
    forgetDrafts();
    return take(id, { step: true });
  }

  const leave = () => go(address("review", { lack, project, id: queue.next }));

  function onkeydown(event) {
    // A letter that is typed ahead, such as A to accept, must not reach the entry that is being left.
    if (event.key.length === 1 && bar.querySelector("[aria-busy]")) return event.stopPropagation();
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.key.toLowerCase() !== "n" || modified || event.target.matches(TAKES_LETTERS)) return;
    event.preventDefault();
    bar.querySelector(event.shiftKey ? "#previous" : "#next")?.click();
    editor?.focus();
  }

  await take(params.id);
  addEventListener("keydown", onkeydown, { signal, capture: true });
  panel.addEventListener("floorchange", followEdit);
  const about = isEditor()
    ? "What you put right outlasts a new upload of the same file."
    : "Only an editor can settle these.";
  const head = masthead("Review", about, tabs);
  return ["Review", head, await chips({ project }), bar, panel, forms, rest];
}

function queueTabs({ counts }, lack, project) {
  return Object.entries(QUEUES).map(([name, { label }]) => {
    const to = { href: address("review", { lack: name, project }), "aria-current": String(name === lack) };
    return h("a", to, `${label} `, h("small", {}, number(counts[name])));
  });
}

function heading({ id, position, counts }, lack, drawing) {
  const place = position
    ? `${number(position)} of ${number(counts[lack])}`
    : `Settled · ${number(counts[lack])} left in the queue`;
  const title = h("h2", {}, drawing || link(planAddress(id), id));
  return h("div", {}, title, h("p", { class: "words", role: "status" }, place));
}

function steps({ position, previous, next }, moveTo) {
  function step(label, id, keys, kind) {
    const attributes = { id: label.toLowerCase(), class: kind, "aria-keyshortcuts": keys };
    return action([label, h("kbd", { "aria-hidden": "true" }, keys)], () => moveTo(id), attributes);
  }
  return next && [step("Previous", previous, "Shift+N"), step("Next", next, "N", !position && "primary")];
}

function entries({ id: inHand, plans, drawings, counts, page, page_size }, lack, project) {
  if (!counts[lack]) return empty(QUEUES[lack].clear);
  function entry(id, ...content) {
    const href = address("review", { lack, project, id });
    return h(
      "li",
      { class: "card" },
      h("a", { href, "aria-current": String(id === inHand), "data-top": true }, content),
    );
  }
  const { state } = QUEUES[lack];
  const asList = state ? ["search", { state, project }] : ["buildings", { project, order: "plans" }];
  const cards = [
    plans.map((plan) => entry(plan.plan_id, thumbnail(plan), h("div", {}, caption(plan)))),
    drawings.map((each) =>
      entry(each.building_id, h("div", {}, h("b", {}, each.name), remark(each.project))),
    ),
  ];
  return [
    section("In the queue", grid(cards, "queue")),
    pager(page, Math.ceil(counts[lack] / page_size), { id: null }),
    remark(link(address(...asList), "Open the queue as a list"), ", to sort or export it."),
  ];
}

/** The plan's own drawing and forms, folded away under the floor. They are loaded when they are opened. */
function planForms(id, params, signal) {
  const content = h("div");
  const load = () =>
    fill(content, formsAreOpen && loadLater(() => planPanel(id, "bedrooms", params, signal)));
  function ontoggle({ target }) {
    if (formsAreOpen !== (formsAreOpen = target.open)) load();
  }
  load();
  return h("details", { open: formsAreOpen, ontoggle }, h("summary", {}, "Schedule and north"), content);
}

async function planPanel(id, lack, params, signal) {
  const plan = await get("plan", { id }, signal);
  const figure = await planDrawing(plan, params, signal);
  const inDoubt = lack === "north" &&
    needsReview(plan) && [" · ", link(address("review", { id }), "see why")];
  const about = remark(summary(plan), plan.north === null && " · north unknown", inDoubt);
  const rooms = section("Rooms", about, schedule(plan, figure, { editable: isEditor() }));
  const north = isEditor() && section("North", northForm(plan, upBearing(figure)));
  return h(
    "div",
    { class: "spread" },
    figure,
    h("div", {}, lack === "north" ? [north, rooms] : [rooms, north]),
  );
}
