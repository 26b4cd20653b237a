// One plan: its drawing, its schedule, where it came from, and similar plans.
import { address, fileAddress, go, historyAddress } from "../address.js";
import { get, isEditor } from "../api.js";
import { buttonLink, controls, definitionList, h, link, masthead, section } from "../dom.js";
import { planGrid } from "../parts/cards.js";
import { compareButton } from "../parts/compare-button.js";
import { removeButton, reviewReasons } from "../parts/corrections.js";
import { download } from "../parts/download.js";
import { fields } from "../parts/fields.js";
import { schedule } from "../parts/schedule.js";
import { planDrawing } from "../parts/drawing.js";
import { loadLater } from "../feedback.js";
import { COMPASS, counted, dateTime, headline, needsReview, number, squareMetres } from "../formatting.js";
import { floorButton, placeSection } from "./buildings.js";
import { revisionTable } from "./history.js";
import { neighbours } from "./similar.js";
import { breadcrumbs } from "./tree.js";

const SHOWN = 6;
const NORTH = { file: "as the file says", user: "set by a user", convention: "by the format's convention" };

export async function plan(params, signal) {
  const plan = await get("plan", { id: params.id }, signal);
  const id = plan.plan_id; // the address may hold an id that it had before
  const figure = await planDrawing(plan, params, signal);
  const project = link(address("search", { project: plan.project }), plan.project);
  const reviewing = address("review", { id, lack: !needsReview(plan) && "north" });
  const editing = isEditor() && [
    buttonLink(reviewing, "Correct"),
    removeButton(id, () => go(address("search"))),
  ];
  const actions = controls(
    compareButton(id, ""),
    floorButton(id),
    buttonLink(historyAddress(id), "Revisions"),
    download({ id }),
    editing,
  );
  const place = plan.in_building && loadLater(() => placeSection(id, signal), null);
  const details = h(
    "div",
    {},
    section("Schedule", schedule(plan, figure)),
    place,
    record(plan),
    fields(plan),
  );
  const similar = loadLater(() => nearest(id, signal));
  return [
    plan.name,
    masthead(plan.name, [project, ` · ${summary(plan)}`], actions),
    reviewReasons(plan),
    h("div", { class: "spread" }, figure, details),
    section("Similar plans", similar),
    loadLater(() => copiesSection(id, signal), null),
    loadLater(() => latestRevisions(id, signal), null),
  ];
}

export function summary(plan) {
  const size = [plan.area !== null && squareMetres(plan.area), plan.storeys > 1 && `${plan.storeys} storeys`];
  return [headline(plan), counted(plan.bathrooms, "bathroom"), ...size].filter(Boolean).join(" · ");
}

/** Terms for the record. A plan that an earlier release stored has no sizes until it is refreshed. */
function measures(plan) {
  const balconies = plan.rooms.filter((room) => room.type === "balcony" && room.facing?.length);
  const sides = new Set(balconies.map((room) => COMPASS[room.facing[0]]));
  return [
    ["Gross internal area", plan.gia !== null && squareMetres(plan.gia)],
    ["Bedspaces", plan.bedrooms > 0 && plan.bedspaces !== null && String(plan.bedspaces)],
    ["Separate WCs", plan.wcs > 0 && `${plan.wcs} of its ${counted(plan.bathrooms, "bathroom")}`],
    ["Balcony faces", sides.size > 0 && [...sides].join(", ")],
  ];
}

function record(plan) {
  const known = { scale: plan.area !== null, doors: plan.doors_known, windows: plan.windows_known };
  const lacks = Object.keys(known).filter((name) => !known[name]);
  const author = plan.changed_by && ` by ${plan.changed_by}`;
  const north =
    plan.north === null
      ? "Unknown"
      : `${Number(plan.north.toFixed(1))}° clockwise from up, ${NORTH[plan.north_source]}`;
  return section(
    "Record",
    definitionList([
      ...measures(plan),
      ["Source file", link(fileAddress(plan.source), plan.source)],
      ["Dwelling", plan.dwelling],
      ["North", north],
      ["Not in the source", lacks.length > 0 && lacks.join(", ")],
      ["Category", !needsReview(plan) && breadcrumbs(plan.category.split("/"))],
      ["Last changed", plan.changed_at && [dateTime(plan.changed_at), author]],
    ]),
  );
}

async function nearest(id, signal) {
  const found = await get("similar", { id, k: SHOWN + 1, one_per_type: true, thumbnails: true }, signal);
  const others = found.plans.filter((each) => !each.is_copy).slice(0, SHOWN); // copies have their own section
  return [neighbours(id, others), others.length > 0 && moreLink("similar", id, "More similar plans")];
}

async function copiesSection(id, signal) {
  const found = await get("instances", { id, limit: SHOWN + 1, thumbnails: true }, signal);
  const others = found.plans.filter((each) => each.plan_id !== id).slice(0, SHOWN);
  const all = moreLink("copies", id, `All ${number(found.total)} instances`);
  return others.length > 0 && section("Copies of this plan", planGrid(others), all);
}

async function latestRevisions(id, signal) {
  const revisions = await get("history", { id }, signal);
  const all = moreLink("history", id, "Compare its revisions");
  return revisions.length > 1 && section("Latest changes", revisionTable(revisions.slice(-SHOWN)), all);
}

const moreLink = (view, id, label) => h("p", {}, link(address(view, { id }), label));
