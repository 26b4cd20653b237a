// An upload's report, kept up to date while its files are read.
import { address, fileAddress, planAddress, refresh } from "../address.js";
import { get, post, request } from "../api.js";
import { buttonLink, controls, definitionList, fill, h, link, list, remark, section } from "../dom.js";
import { action, failure, loadLater } from "../feedback.js";
import { capitalised, counted, dateTime, number } from "../formatting.js";
import { listing } from "./listing.js";

const POLL_INTERVAL = 600; // ms
const STATES = { waiting: "Waiting", running: "Reading", done: "Done", failed: "Stopped" };

export function stateOf({ state, report }) {
  const failed = report.failed.length;
  return failed ? `${STATES[state]}, ${number(failed)} failed` : STATES[state];
}

export async function liveReport(params, signal) {
  const [state, files] = [h("div", { role: "status" }), h("div", { class: "files" })];
  const route = `uploads/${encodeURIComponent(params.job)}`;
  let last;

  async function show() {
    const job = await get(route, {}, signal);
    if (JSON.stringify(job) !== last) {
      const rows = await fileSection(route, job, params, signal);
      fill(state, report(job, signal));
      fill(files, rows);
    }
    last = JSON.stringify(job);
    if (isRunning(job)) setTimeout(poll, POLL_INTERVAL);
  }
  function poll() {
    if (signal.aborted) return;
    show().catch((error) => {
      last = null;
      fill(state, failure(error, poll));
    });
  }
  await show();
  return h("div", { class: "card report" }, state, files);
}

const isRunning = (job) => job.state === "waiting" || job.state === "running";

function report(job, signal) {
  const { added, replaced, unchanged, removed, failed, skipped_kinds } = job.report;
  const counts = Object.entries({ added, replaced, unchanged, retired: removed, failed: failed.length });
  const figures = counts.map(([name, count]) => [name, number(count)]);
  const skipped = Object.entries(skipped_kinds).map(([kind, count]) => `${kind} (${number(count)})`);
  const projectLink = (view, label) => buttonLink(address(view, { project: job.project }), label);
  const retry = () => post(`uploads/${job.id}/retry`).then(refresh);
  return [
    h("h2", {}, stateOf(job)),
    remark(`${counted(job.files, "file")} for ${job.project}, sent by ${job.user} on ${dateTime(job.at)}`),
    isRunning(job) && h("progress", { "aria-label": "Reading" }),
    job.error && h("div", { class: "failure" }, job.error, job.can_retry && action("Try again", retry)),
    definitionList(figures, "figures"),
    skipped.length > 0 && h("p", { class: "note" }, `Skipped, as they are not plans: ${skipped.join(", ")}.`),
    added + replaced + unchanged + removed > 0 &&
      controls(
        projectLink("search", "See the plans"),
        removed > 0 && projectLink("retired", "See the retired plans"),
        job.report.change !== null && projectLink("changes", "Undo in Changes"),
      ),
    job.state === "done" && loadLater(() => toSettle(job.project, signal), null),
  ];
}

/** A link to each of the project's queues that is not empty. */
async function toSettle(project, signal) {
  const { counts } = await get("review/queue", { project, lack: "dwellings" }, signal);
  const labels = {
    bedrooms: `Review ${counted(counts.bedrooms, "bedroom count")}`,
    north: `Set north for ${counted(counts.north, "plan")}`,
    dwellings: `Trace ${counted(counts.dwellings, "drawing")}`,
  };
  const links = Object.entries(labels)
    .filter(([lack]) => counts[lack] > 0)
    .map(([lack, label]) => buttonLink(address("review", { lack, project }), label));
  return links.length > 0 && section(`To settle in ${project}`, controls(links));
}

/** A row a file. A job that is not done has rows only for its failures and warnings. */
async function fileSection(route, job, params, signal) {
  if (!["files", "failed", "warnings"].some((rows) => job.report[rows].length)) return null;
  const nameOf = (file) => file.source.replace(`${job.project}/`, "");
  const named = (file) =>
    file.file_id && !file.untraced.length ? link(fileAddress(file.file_id), nameOf(file)) : nameOf(file);
  const result = ({ status }) => h("span", { class: status === "failed" && "warning" }, capitalised(status));
  const rows = await listing(params, {
    ask: (more) => request(`${route}/files`, more, { signal }),
    noun: "file",
    usual: "Failures and notes first",
    rows: "files",
    columns: () => [
      ["File", "source", named],
      ["Result", "status", result],
      ["Plans", null, planCounts],
      ["Notes", null, (file) => notesOn(file, nameOf(file), job)],
    ],
  });
  return h("section", { "aria-label": "Files" }, rows);
}

function planCounts({ added, replaced, unchanged, removed }) {
  const counts = Object.entries({ added, replaced, unchanged, retired: removed }).filter(
    ([, count]) => count,
  );
  return counts.map(([what, count]) => `${number(count)} ${what}`).join(", ");
}

function notesOn({ notes, retired, renamed, offers, untraced }, name, job) {
  const lines = [
    ...notes,
    ...retired.map((id) => `${id} is retired`).filter((line) => !notes.some((note) => note.startsWith(line))),
    ...renamed.map(({ from, to }) => [`${from} is now `, link(planAddress(to), to)]),
  ];
  const again = address("upload", { project: job.project, again: job.id, file: name, ...offers });
  const offer = offers.supersedes
    ? `It supersedes ${offers.supersedes}…`
    : offers.replace && "Replace the stored file…";
  const tracing = address("review", { lack: "dwellings", project: job.project, id: untraced[0] });
  return [
    lines.length > 0 && list(lines, { class: "lines" }),
    offer && buttonLink(again, offer),
    untraced.length > 0 && buttonLink(tracing, "Trace it"),
  ];
}
