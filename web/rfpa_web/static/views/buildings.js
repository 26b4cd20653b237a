// The buildings, one building floor by floor, and where a plan lies in its building.
import { address, fileAddress, go, planAddress } from "../address.js";
import { get, getDrawing, isEditor, request } from "../api.js";
import { buttonLink, controls, definitionList, h, link, list, masthead, remark } from "../dom.js";
import { section, svgElement } from "../dom.js";
import { empty, loadLater } from "../feedback.js";
import { counted, headline, needsReview, number, squareMetres } from "../formatting.js";
import { listing } from "../parts/listing.js";

const UNKNOWN = "–";
const ENTERED_FROM = {
  outside: "Outside, by its own door",
  deck: "An open deck",
  corridor: "A common corridor",
  stair: "A common stair or lift",
};

export const buildingAddress = (id) => address("building", { id });

/** A button to the floor editor, for a plan or a building. */
export const floorButton = (id, storey) =>
  buttonLink(address("floor", { id, storey }), isEditor() ? "Edit the floor" : "Open the floor");

export async function buildings(params, signal) {
  const { project } = params;
  const about = `The blocks and houses whose whole floors were read${project ? `, in ${project}` : ""}.`;
  const advice = "A building comes from a file of whole floors. One stored earlier must be uploaded again.";
  const content = await listing(params, {
    ask: (more) => request("buildings", { project, ...more }, { signal }),
    noun: "building",
    none: empty("There is no building yet.", advice),
    usual: "By project and name",
    rows: "buildings",
    columns: () => COLUMNS,
  });
  const all = project && link(address("buildings"), "All projects");
  return ["Buildings", masthead("Buildings", about, all), content];
}

const COLUMNS = [
  ["Building", "name", (each) => link(buildingAddress(each.building_id), each.name)],
  ["Project", "project", ({ project }) => link(address("buildings", { project }), project)],
  ["Floors", "floors", (each) => each.floors || UNKNOWN],
  ["Plans", "plans", (each) => number(each.plans)],
  [
    "Unit mix",
    null,
    (each) => (each.untraced ? h("span", { class: "warning" }, "No plan yet") : unitMix(each)),
  ],
  ["Flats a core", "flats_per_core", (each) => flatsPerCore(each) ?? UNKNOWN],
  ["Net to gross", "net_to_gross", (each) => netToGross(each) ?? UNKNOWN],
];

export async function building({ id }, signal) {
  const found = await get("building", { id }, signal);
  const project = link(address("buildings", { project: found.project }), found.project);
  if (found.untraced) {
    const trace = buttonLink(address("floor", { id }), isEditor() ? "Trace it" : "Open the drawing");
    const kept = empty("It has no plan yet.", "Its drawing is kept, so that dwellings can be traced.");
    return [found.name, masthead(found.name, project, controls(trace)), kept];
  }
  const size = ` · ${counted(found.floors.length, "floor")} · ${counted(found.plans.length, "plan")}`;
  const actions = controls(buttonLink(fileAddress(found.file_id), "Revisions"));
  const floors = found.floors.map((floor) => floorSection(found, floor, signal));
  return [found.name, masthead(found.name, [project, size], actions), figures(found), floors];
}

function floorSection(found, floor, signal) {
  const plans = found.plans.filter((plan) => plan.storeys.includes(floor.storey));
  const drawn = plans.length > 0 || found.shared_spaces.some((space) => space.storey === floor.storey);
  const drawing = drawn && loadLater(() => keyPlan({ id: found.building_id, storey: floor.storey }, signal));
  const details = h(
    "div",
    {},
    figures(floor),
    list(plans.map(planLine), { class: "lines units" }),
    controls(floorButton(found.building_id, floor.storey)),
  );
  return section(`Storey ${floor.storey}`, h("div", { class: "spread" }, h("div", {}, drawing), details));
}

function planLine(plan) {
  const size = h("span", { class: needsReview(plan) && "warning" }, headline(plan));
  const area = plan.area !== null && ` · ${squareMetres(plan.area)}`;
  return link(planAddress(plan.plan_id), h("b", {}, plan.name.split("#").pop()), " · ", size, area);
}

/** The section of a plan's page that shows where it lies. A plan with no building has none. */
export async function placeSection(id, signal) {
  const found = await get("building", { id }, signal);
  const plan = found.plans.find((each) => each.plan_id === id);
  const floor = plan.entrance_floor === 0 ? "Ground floor" : `Floor ${plan.entrance_floor}`;
  const terms = definitionList([
    ["Building", link(buildingAddress(found.building_id), found.name)],
    ["Entrance", plan.entrance_floor !== null && floor],
    ["Entered from", ENTERED_FROM[plan.entered_from]],
    ["Flats a core", flatsPerCore(plan)],
  ]);
  const alone = found.plans.length === 1 && found.shared_spaces.length === 0;
  const drawing = !alone && (await keyPlan({ id }, signal));
  return h("div", { class: "place" }, section("In its building", drawing, terms));
}

/** A key plan in which a click on a dwelling leads to its page. */
async function keyPlan(parameters, signal) {
  function onclick({ target }) {
    const unit = target.closest("[data-plan]");
    if (unit) go(planAddress(unit.dataset.plan));
  }
  const drawing = svgElement(await getDrawing("building/drawing", parameters, signal));
  return h("figure", { class: "key-plan card", onclick }, drawing);
}

function figures(each) {
  const areas = netToGross(each) && `${squareMetres(each.net_area)} of ${squareMetres(each.gross_area)}`;
  return definitionList([
    ["Unit mix", unitMix(each)],
    ["Cores", each.cores || null],
    ["Flats a core", flatsPerCore(each)],
    ["Net to gross", areas && [netToGross(each), remark(areas)]],
  ]);
}

function unitMix({ unit_mix, needs_review }) {
  const sizes = Object.entries(unit_mix).map(([size, count]) => `${number(count)}\u00a0×\u00a0${size}`);
  return (
    [...sizes, needs_review > 0 && `${number(needs_review)} to review`].filter(Boolean).join(", ") || null
  );
}

const flatsPerCore = ({ flats_per_core }) => flats_per_core && Number(flats_per_core.toFixed(1));
const netToGross = ({ net_to_gross }) => net_to_gross && `${Math.round(100 * net_to_gross)}%`;
