// An upload's report, kept up to date while its files are read.
import { address, fileAddress, planAddress, refresh } from "../address.js";
import { get, post } from "../api.js";
import {
  buttonLink,
  controls,
  definitionList,
  fill,
  h,
  link,
  list,
  remark,
  row,
  section,
  table,
} from "../dom.js";
import { action, failure, loadLater } from "../feedback.js";
import { capitalised, counted, dateTime, number } from "../formatting.js";

const POLL_INTERVAL = 600; // ms
const ROWS_SHOWN = 300;
const STATES = { waiting: "Waiting", running: "Reading", done: "Done", failed: "Stopped" };

export function stateOf({ state, report }) {
  const failed = report.failed.length;
  return failed ? `${STATES[state]}, ${number(failed)} failed` : STATES[state];
}

export async function liveReport(id, signal) {
  const element = h("div", { class: "card report", role: "status" });
  const fetched = () => get(`uploads/${encodeURIComponent(id)}`, {}, signal);
  let last;

  function show(job) {
    if (JSON.stringify(job) !== last) fill(element, report(job, signal));
    last = JSON.stringify(job);
    if (isRunning(job)) setTimeout(poll, POLL_INTERVAL);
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
    fileSection(job),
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

/** A row a file, those with something to say first. */
function fileSection(job) {
  const files = filesWithNotes(job.report);
  const rank = (file) => (file.status === "failed" ? 0 : file.notes.length ? 1 : 2);
  files.sort((a, b) => rank(a) - rank(b));
  const rows = (shown) => shown.map((file) => fileRow(file, job));
  const tabled = (shown) => table(["File", "Result", "Plans", "Notes"], rows(shown));
  const showAll = () => fill(element, tabled(files));
  const more = files.length > ROWS_SHOWN && action(`Show all ${number(files.length)}`, showAll);
  const element = h("div", { class: "files" }, tabled(files.slice(0, ROWS_SHOWN)), more);
  return files.length > 0 && section("Files", element);
}

/** The report's rows, each with the failures and warnings of its file. A job that is not done has only those. */
function filesWithNotes({ files, failed, warnings }) {
  const bySource = new Map(files.map((file) => [file.source, { ...file, notes: [] }]));
  function note(source, words, status) {
    const file = bySource.get(source) ?? bySource.get(source.replace(/#[^#]*$/, ""));
    if (file)
      file.notes.push(file.source === source ? words : `${source.slice(file.source.length + 1)}: ${words}`);
    else bySource.set(source, { source, status, notes: [words] });
  }
  for (const { source, reason } of failed) note(source, reason, "failed");
  for (const { source, message } of warnings) note(source, message, "");
  return [...bySource.values()];
}

/** A message without its last clause, where that is advice for a terminal. The row has a button in its place. */
const withoutCommands = (message) => message.replace(/; [^;]*(--replace|--supersedes|`rfpa )[^;]*$/, "");

function fileRow(file, job) {
  const {
    added,
    replaced,
    unchanged,
    removed,
    retired = [],
    renamed = [],
    offers = {},
    untraced = [],
  } = file;
  const name = file.source.replace(`${job.project}/`, "");
  const counts = Object.entries({ added, replaced, unchanged, retired: removed }).filter(
    ([, count]) => count,
  );
  const notes = [
    ...file.notes.map(withoutCommands),
    ...retired
      .filter((id) => !file.notes.some((note) => note.startsWith(`${id} is retired`)))
      .map((id) => `${id} is retired`),
    ...renamed.map(({ from, to }) => [`${from} is now `, link(planAddress(to), to)]),
  ];
  const again = address("upload", { project: job.project, again: job.id, file: name, ...offers });
  const offer = offers.supersedes
    ? `It supersedes ${offers.supersedes}…`
    : offers.replace && "Replace the stored file…";
  const tracing = address("review", { lack: "dwellings", project: job.project, id: untraced[0] });
  return row([
    file.file_id && !untraced.length ? link(fileAddress(file.file_id), name) : name,
    h("span", { class: file.status === "failed" && "warning" }, capitalised(file.status)),
    counts.map(([what, count]) => `${number(count)} ${what}`).join(", "),
    [
      notes.length > 0 && list(notes, { class: "lines" }),
      offer && buttonLink(again, offer),
      untraced.length > 0 && buttonLink(tracing, "Trace it"),
    ],
  ]);
}
