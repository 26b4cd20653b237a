// One plan: its drawing, its schedule, where it came from, and the plans akin to it.
import { address } from "../address.js";
import { get, isEditor } from "../api.js";
import { h, masthead, row, section, table, terms } from "../dom.js";
import { card, grid } from "../parts/cards.js";
import { compareButton } from "../parts/comparing.js";
import { doubts, removeButton } from "../parts/correcting.js";
import { download } from "../parts/download.js";
import { fields } from "../parts/fields.js";
import { schedule } from "../parts/schedule.js";
import { sheet } from "../parts/sheet.js";
import { later } from "../states.js";
import { anyValue, counted, headline, needsReview, number, squareMetres, when } from "../words.js";
import { neighbours } from "./kin.js";
import { trail } from "./tree.js";

const SHOWN = 6;
const COPIES_PASSED = 48; // on the way to similar plans, for copies have a section of their own
const NORTH = { file: "as the file says", user: "set by a user", convention: "by the format's convention" };

export async function plan(asked, signal) {
  const { id } = asked;
  const plan = await get("plan", { id }, signal);
  const figure = await sheet(plan, asked, signal);
  const project = h("a", { href: address("search", { project: plan.project }) }, plan.project);
  const reviewing = address("review", { id, lack: !needsReview(plan) && plan.north === null && "north" });
  const editing = isEditor() && [h("a", { class: "button", href: reviewing }, "Correct"), removeButton(plan)];
  const actions = h("div", { class: "controls" }, compareButton(id, ""), download({ id }), editing);
  return [
    plan.name,
    masthead(plan.name, [project, ` · ${summary(plan)}`], actions),
    doubts(plan),
    h(
      "div",
      { class: "spread" },
      figure,
      h("div", {}, section("Schedule", schedule(plan, figure)), record(plan), fields(plan)),
    ),
    section(
      "Similar plans",
      later(() => nearest(id, signal)),
    ),
    later(() => repeats(id, signal), null),
    later(() => changes(id, signal), null),
  ];
}

export function summary(plan) {
  const parts = [
    headline(plan),
    counted(plan.bathrooms, "bathroom"),
    plan.area !== null && squareMetres(plan.area),
  ];
  return [...parts, plan.storeys > 1 && `${plan.storeys} storeys`].filter(Boolean).join(" · ");
}

function record(plan) {
  const lacks = [
    plan.area === null && "scale",
    !plan.doors_known && "doors",
    !plan.windows_known && "windows",
  ].filter(Boolean);
  const north =
    plan.north === null
      ? "Unknown"
      : `${Number(plan.north.toFixed(1))}° clockwise from up, ${NORTH[plan.north_source]}`;
  return section(
    "Record",
    terms([
      ["Source file", plan.source],
      ["Dwelling", plan.dwelling],
      ["North", north],
      ["Not in the source", lacks.length > 0 && lacks.join(", ")],
      ["Category", !needsReview(plan) && trail(plan.category.split("/"))],
      [
        "Last changed",
        plan.changed_at && [when(plan.changed_at), plan.changed_by && ` by ${plan.changed_by}`],
      ],
    ]),
  );
}

async function nearest(id, signal) {
  const copies = (await get("instances", { id, limit: COPIES_PASSED }, signal)).plans.map(
    (each) => each.plan_id,
  );
  const found = await get("similar", { id, k: SHOWN + copies.length, thumbnails: true }, signal);
  const others = found.plans.filter((each) => !copies.includes(each.plan_id)).slice(0, SHOWN);
  return [neighbours(id, others), others.length > 0 && onward("similar", id, "More similar plans")];
}

async function repeats(id, signal) {
  const found = await get("instances", { id, limit: SHOWN + 1, thumbnails: true }, signal);
  const others = found.plans.filter((each) => each.plan_id !== id).slice(0, SHOWN);
  const all = onward("copies", id, `All ${number(found.total)} instances`);
  return others.length > 0 && section("Copies of this plan", grid(others.map((each) => card(each))), all);
}

async function changes(id, signal) {
  const { changes } = await get("changes", { id, limit: 10 }, signal);
  const what = ({ action, detail }) => Object.entries(detail).map(setting).join("; ") || action;
  const rows = changes.map((change) => row([when(change.at), change.user, what(change)]));
  return rows.length > 0 && section("Latest changes", table(["When", "Who", "What"], rows));
}

function setting([name, value]) {
  if (name === "north") return `set north to ${value}°`;
  if (name === "rooms") return `set a room's type to ${Object.values(value).join(", ")}`;
  if (name === "reviewed") return "accepted the bedroom count";
  if (name === "force") return "removed it with what was added to it";
  const set = ([key, each]) => (each === null ? `cleared ${key}` : `set ${key} to ${anyValue(each)}`);
  return Object.entries(value).map(set).join("; ");
}

const onward = (view, id, label) => h("p", {}, h("a", { href: address(view, { id }) }, label));
