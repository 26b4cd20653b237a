// An upload's report, kept up to date while its files are read.
import { address } from "../address.js";
import { get } from "../api.js";
import { fill, h, row, section, table, terms } from "../dom.js";
import { failure } from "../states.js";
import { counted, number, when } from "../words.js";

const POLL = 600; // ms
const STATES = { waiting: "Waiting for another upload", running: "Reading", done: "Done", failed: "Stopped" };

export function stateOf({ state, report }) {
  const failed = report.failed.length;
  return failed ? `${STATES[state]}, ${number(failed)} failed` : STATES[state];
}

export async function following(id, signal) {
  const element = h("div", { class: "card report", role: "status" });
  const fetched = () => get(`uploads/${encodeURIComponent(id)}`, {}, signal);
  let last;

  function show(job) {
    if (JSON.stringify(job) !== last) fill(element, report(job));
    last = JSON.stringify(job);
    if (isRunning(job)) setTimeout(poll, POLL);
  }
  function poll() {
    if (signal.aborted) return;
    fetched().then(show, (error) => {
      last = null;
      fill(element, failure(error, poll));
    });
  }
  show(await fetched());
  return element;
}

const isRunning = (job) => job.state === "waiting" || job.state === "running";

function report(job) {
  const { added, replaced, unchanged, removed, failed, warnings, skipped_kinds } = job.report;
  const figures = Object.entries({ added, replaced, unchanged, removed, failed: failed.length });
  const skipped = Object.entries(skipped_kinds).map(([kind, count]) => `${kind} (${number(count)})`);
  const link = (view, label) =>
    h("a", { class: "button", href: address(view, { project: job.project }) }, label);
  const list = (title, heading, entries) =>
    entries.length > 0 && section(title, table(["File", heading], entries));
  return [
    h("h2", {}, stateOf(job)),
    h(
      "p",
      { class: "words" },
      `${counted(job.files, "file")} for ${job.project}, sent by ${job.user} on ${when(job.at)}`,
    ),
    isRunning(job) && h("progress", { "aria-label": "Reading" }),
    job.error && h("p", { class: "failure" }, job.error),
    terms(
      figures.map(([name, count]) => [name, number(count)]),
      "figures",
    ),
    skipped.length > 0 && h("p", { class: "note" }, `Skipped, as they are not plans: ${skipped.join(", ")}.`),
    added + replaced + unchanged > 0 &&
      h("div", { class: "controls" }, link("search", "See the plans"), link("review", "Review them")),
    list(
      "Not read",
      "Why",
      failed.map(({ source, reason }) => row([source, reason])),
    ),
    list(
      "Worth knowing",
      "Warning",
      warnings.map(({ source, message }) => row([source, message])),
    ),
  ];
}
