// The revisions of a plan or of a file, and what changed between any two of them.
import { address, go, historyAddress, planAddress } from "../address.js";
import { get, getDrawing, isEditor } from "../api.js";
import {
  buttonLink,
  dropdown,
  field,
  h,
  link,
  list,
  masthead,
  remark,
  row,
  section,
  svgElement,
  table,
} from "../dom.js";
import { empty, loadSoon } from "../feedback.js";
import { counted, dateTime, fileSize } from "../formatting.js";

const LINES_SHOWN = 8; // of one revision; a file's may have hundreds

export async function planHistory(params, signal) {
  const { id } = params;
  const revisions = await get("history", { id }, signal);
  const name = revisions.at(-1)?.plan_id;
  if (!name) return fileHistory(params, signal);
  const span = spanOf(revisions, params);
  const retired = id.startsWith(`${name}@`);
  const subtitle = [retired && "Retired · ", counted(revisions.length, "revision")];
  return [
    name,
    masthead(name, subtitle, !retired && buttonLink(planAddress(name), "See the plan")),
    spanChooser("history", id, revisions, span),
    await loadSoon(() =>
      comparison(id, span, ([plan]) => list(plan.differences, { class: "points" }), signal),
    ),
    section("Revisions", revisionTable(revisions)),
  ];
}

export async function fileHistory(params, signal) {
  const { id } = params;
  const [revisions, originals] = await Promise.all([
    get("history", { id }, signal),
    get("originals", { file: id }, signal),
  ]);
  const kept = section("Originals", originalTable(originals));
  if (!revisions.length) {
    const trace = buttonLink(address("floor", { id }), isEditor() ? "Trace it" : "Open the drawing");
    const queue = link(address("review", { lack: "dwellings" }), "All drawings to trace");
    const why = empty("It has no plan yet.", "Its drawing is kept, so that dwellings can be traced. ", queue);
    return [id, masthead(id, "A file", trace), why, kept];
  }
  const span = spanOf(revisions, params);
  const entry = ({ plan_id, differences }) =>
    row([link(historyAddress(plan_id), plan_id.replace(id, "") || id), lines(differences)]);
  return [
    id,
    masthead(id, `A file, with ${counted(revisions.length, "revision")}`),
    spanChooser("file", id, revisions, span),
    span &&
      (await loadSoon(() =>
        comparison(id, span, (plans) => table(["Plan", "Differences"], plans.map(entry)), signal),
      )),
    section("Revisions", revisionTable(revisions)),
    kept,
  ];
}

/** One revision drawn over the other, beside what `worded` makes of the plans that differ. */
async function comparison(id, span, worded, signal) {
  const [svg, changed] = await Promise.all([
    getDrawing("history/drawing", { id, ...span }, signal),
    span ? get("history/differences", { id, ...span }, signal) : [],
  ]);
  const same = remark(span ? "Nothing differs between these revisions." : "It has not been revised.");
  const figure = h("figure", { class: "card overlay" }, svgElement(svg));
  return h(
    "div",
    { class: "spread" },
    figure,
    h("div", {}, section("What changed", changed.length ? worded(changed) : same)),
  );
}

/** The latest first. */
export function revisionTable(revisions) {
  const entry = ({ revision, at, by, differences }) =>
    row([String(revision), when(at), by, lines(differences.length ? differences : ["added"])]);
  const rows = revisions.map(entry).reverse();
  return h("div", { class: "numbered" }, table(["Revision", "When", "Who", "What"], rows));
}

export const when = (time) => time && h("span", { class: "when" }, dateTime(time));

/** The two revisions that the address names, or else the last two. There are none while there is only one. */
function spanOf(revisions, params) {
  const last = revisions.at(-1).revision;
  const until = parseInt(params.until) || last;
  return last > 1 ? { since: parseInt(params.since) || Math.max(until - 1, 1), until } : null;
}

function spanChooser(view, id, revisions, span) {
  const label = ({ revision, at, by }) => [revision, at && dateTime(at), by].filter(Boolean).join(" · ");
  const options = revisions.map((each) => [each.revision, label(each)]);
  function chooser(title, name) {
    function onchange({ target }) {
      const [since, until] = Object.values({ ...span, [name]: Number(target.value) }).sort((a, b) => a - b);
      go(address(view, { id, since, until }));
    }
    return field(title, dropdown({ id: name, onchange }, options, span[name]));
  }
  return (
    span &&
    h("div", { class: "controls span" }, chooser("From revision", "since"), chooser("To revision", "until"))
  );
}

function lines(differences) {
  const some = (from, to) => list(differences.slice(from, to), { class: "lines" });
  const rest = differences.length - LINES_SHOWN;
  return [
    some(0, LINES_SHOWN),
    rest > 0 && h("details", {}, h("summary", {}, `${rest} more`), some(LINES_SHOWN)),
  ];
}

function originalTable(originals) {
  if (!originals.length) return remark("None is kept. Originals are kept of the files that are uploaded.");
  const entry = ({ original_id, name, size, at, by, current }) =>
    row([
      [
        h("a", { href: `api/originals/${original_id}`, download: name }, name),
        current && h("small", {}, " current"),
      ],
      fileSize(size),
      when(at),
      by,
    ]);
  return table(["Download", "Size", "Uploaded", "By"], originals.map(entry));
}
