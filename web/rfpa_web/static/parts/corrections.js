// An editor's changes to plans.
import { refresh } from "../address.js";
import { get, post } from "../api.js";
import { h, list } from "../dom.js";
import { action, announce, confirmed } from "../feedback.js";
import { capitalised, counted, needsReview } from "../formatting.js";

/** Store a correction, show the view as it now is, and offer to undo it. */
export async function correct(plans, correction, done) {
  const change = await store(plans, correction);
  await refresh();
  announceChange(done, change);
}

/** Say what was done, with a button that takes the change back. */
export function announceChange(done, change) {
  async function undo() {
    await post("undo", { change });
    await refresh();
    announce("The change is undone.");
  }
  announce(done, { undo: Boolean(change) && undo });
}

/** An offer to give a type to the other rooms of a name in a project, or null if there are none. It is one change. */
export async function roomNameOffer(project, name, type) {
  const { plans } = await get("review/room-name", { project, name });
  const label = `Read ‘${name}’ as ${type} in ${counted(plans.length, "more plan")} of ${project}`;
  return plans.length ? { label, accept: () => store(plans, { rooms: { [name]: type } }) } : null;
}

const store = async (plans, correction) =>
  (await post("corrections", { plans, ...correction })).headers.get("Rfpa-Change");

/** Why a plan's bedroom count is not shown, if it is not. */
export function reviewReasons(plan) {
  if (!needsReview(plan)) return null;
  const reasons = list(plan.review.map((reason) => `${capitalised(reason)}.`));
  return h("div", { class: "note doubts" }, h("b", {}, "The bedroom count is in doubt"), reasons);
}

/** `id` names a plan, a retired plan or a kept drawing. `leave` shows what is to be seen once it is gone. */
export function removeButton(id, leave, name) {
  async function remove() {
    const [loss] = await (await post("losses", { plans: [id] })).json();
    if (!(await confirmed(`Remove ${name ?? loss.plan_id}?`, warning(loss), "Remove"))) return;
    await post("removals", { plans: [id], force: loss.additions.length > 0 });
    await leave();
    announce(`Removed ${name ?? loss.plan_id}.`);
  }
  return action("Remove", remove, { class: "danger" });
}

function warning({ additions, revisions, originals, file }) {
  const lost = [
    ...additions,
    revisions > 0 && counted(revisions, "earlier revision"),
    originals > 0 && `${counted(originals, "uploaded original")} of ${file}, whose last plan it is`,
    "its details in the log of changes",
  ];
  return [
    h("p", {}, "It leaves the library for everyone. This cannot be undone. With it go:"),
    list(lost.filter(Boolean).map(capitalised)),
  ];
}
