// The log of changes with undo, and the retired plans with a way back.
import { address, addressWith, fileAddress, go, historyAddress, planAddress, refresh } from "../address.js";
import { get, isEditor, post, request } from "../api.js";
import { controls, dropdown, field, h, link, list, masthead, remark } from "../dom.js";
import { action, announce, confirmed, empty } from "../feedback.js";
import { capitalised, number } from "../formatting.js";
import { removeButton } from "../parts/corrections.js";
import { listing } from "../parts/listing.js";
import { when } from "./history.js";

const TITLES = { changes: "Changes", retired: "Retired plans" };
const LINKS_SHOWN = 3;

export async function changes(params, signal) {
  const about = "Every upload, correction and removal, whether it was made here, by command or in Python.";
  const list = { noun: "change", none: empty("Nothing has been changed yet."), rows: "changes" };
  return page("changes", about, params, { ...list, columns: changeColumns }, signal);
}

export async function retired(params, signal) {
  const about =
    "Plans that their file no longer has. No search sees them, and they keep all that was added to them.";
  const list = { noun: "retired plan", none: empty("No plan is retired."), rows: "plans" };
  return page("retired", about, params, { ...list, columns: retiredColumns }, signal);
}

async function page(view, about, params, list, signal) {
  const { project } = params;
  const ask = (more) => request(view, { project, ...more }, { signal });
  const content = await listing(params, { ...list, ask, usual: "Latest first" });
  const tab = ([name, title]) =>
    h("a", { href: address(name, { project }), "aria-current": String(name === view) }, title);
  const tabs = h("nav", { class: "switch", "aria-label": "History" }, Object.entries(TITLES).map(tab));
  const names = new Set([...(await get("projects", {}, signal)).map(({ value }) => value), project ?? ""]);
  names.delete("");
  const options = [["", "All projects"], ...[...names].map((name) => [name, name])];
  const onchange = ({ target }) => go(addressWith({ project: target.value }));
  return [
    TITLES[view],
    masthead(TITLES[view], about, tabs),
    h(
      "div",
      { class: "controls span" },
      field("Project", dropdown({ id: "project", onchange }, options, project)),
    ),
    content,
  ];
}

function changeColumns({ changes }) {
  // A user who is limited to some projects gets opaque ids, which would say nothing to them.
  const numbered = typeof changes[0]?.change === "number";
  function what(change) {
    const undone = change.undone_by !== null;
    return [
      h("span", { class: undone && "undone" }, capitalised(change.summary)),
      undone && h("small", {}, numbered ? ` undone by change ${change.undone_by}` : " undone"),
      remark(links(change)),
    ];
  }
  return [
    numbered && ["Change", "change", ({ change }) => h("span", { class: "serial" }, String(change))],
    ["When", "at", ({ at }) => when(at)],
    ["Who", "user", ({ user }) => user],
    ["Project", "project", ({ project }) => project],
    ["What", "summary", what],
    ["", null, (change) => controls(isEditor() && change.undoable && action("Undo", () => undo(change)))],
  ];
}

/** Links to the first files or plans of a change, and to its upload's report. */
function links({ action, project, files, plans, plan_ids, detail }) {
  const [ids, count, to] = files.length
    ? [files, files.length, fileAddress]
    : [plan_ids, plans, historyAddress];
  const named = (id) => {
    const name = id.replace(`${project}/`, "");
    return action === "remove" ? name : link(to(id), name);
  };
  const parts = [
    ...ids.slice(0, LINKS_SHOWN).map(named),
    count > LINKS_SHOWN && (files.length ? "and more" : `and ${number(count - LINKS_SHOWN)} more`),
    isEditor() && detail.upload && link(address("upload", { job: detail.upload }), "report"),
  ];
  return parts.filter(Boolean).map((part, index) => [index > 0 && " · ", part]);
}

async function undo({ change, summary, user }) {
  const consequence = [
    h("p", {}, `${user}: ${summary}`),
    remark("All of the change is taken back, in every project that it touched. An undo can be undone."),
  ];
  if (!(await confirmed("Undo this change?", consequence, "Undo"))) return;
  await post("undo", { change });
  await refresh();
  announce("The change is undone.");
}

function retiredColumns() {
  async function bringBack(id) {
    const back = await (await post("returns", { id })).json();
    await go(planAddress(back.plan_id));
    announce(`${back.plan_id} is back.`);
  }
  const buttons = ({ retired_id: id }) =>
    isEditor() &&
    controls(
      action("Bring back", () => bringBack(id)),
      removeButton(id, refresh),
    );
  return [
    ["Plan", "plan_id", (plan) => link(historyAddress(plan.retired_id), plan.plan_id)],
    ["Retired", "at", ({ at }) => when(at)],
    ["By", "by", ({ by }) => by],
    ["Added to it", null, ({ additions }) => list(additions, { class: "lines" })],
    ["", null, buttons],
  ];
}
