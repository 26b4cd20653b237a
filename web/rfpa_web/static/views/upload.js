// Sending files to the library, and what came of it.
import { address, go } from "../address.js";
import { get, isEditor, me, Problem, send } from "../api.js";
import { field, fill, h, masthead, row, section, table } from "../dom.js";
import { dropped } from "../parts/dropping.js";
import { following, stateOf } from "../parts/report.js";
import { action, empty, form, later, say } from "../states.js";
import { counted, number, when } from "../words.js";

const NAMES_SHOWN = 8;

export async function upload({ job }, signal) {
  if (!isEditor()) return ["Upload", empty("Only an editor can upload plans.")];
  if (job) {
    const more = h("a", { class: "button", href: address("upload") }, "Upload more");
    return [
      "Upload",
      masthead("Upload", "Files are read whether or not this page stays open.", more),
      await following(job, signal),
    ];
  }
  const projects = me.projects ?? (await get("projects", {}, signal)).map(({ value }) => value);
  const about =
    "IFC, DXF, GIS tables and pictures, or folders and zips of them. A file sent again to its project revises its plans.";
  return ["Upload", masthead("Upload", about), sender(projects, signal), later(() => latest(signal), null)];
}

function sender(projects, signal) {
  const files = new Map();
  const chosen = h("div", { role: "status" });
  const progress = h("progress", { hidden: true, "aria-label": "Sending" });
  const size = () => [...files.values()].reduce((sum, file) => sum + file.size, 0);

  function add(named) {
    for (const [name, file] of named) files.set(name, file);
    const names =
      [...files.keys()].slice(0, NAMES_SHOWN).join(", ") + (files.size > NAMES_SHOWN ? ", …" : "");
    const clear = action("Clear", () => (files.clear(), add([])), { class: "plain" });
    fill(
      chosen,
      files.size > 0 && [
        h("b", {}, `${counted(files.size, "file")}, ${mebibytes(size())} `),
        clear,
        h("p", { class: "words" }, names),
      ],
    );
  }
  function picker(label, kind) {
    const onchange = ({ target }) => {
      add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
      target.value = "";
    };
    const input = h("input", { type: "file", hidden: true, [kind]: true, onchange });
    return [input, h("button", { type: "button", onclick: () => input.click() }, label)];
  }
  async function submit(values) {
    if (!files.size) throw refusal("Choose or drop some files first.");
    if (files.size > me.upload_files || size() > me.upload_bytes)
      throw refusal(`${limits()} Zip them, or send fewer.`);
    const body = new FormData();
    const settings = {
      project: values.get("project").trim(),
      north: values.get("north"),
      profile: await values.get("profile").text(),
    };
    for (const [name, value] of Object.entries(settings)) if (value) body.append(name, value);
    for (const [name, file] of files) body.append("files", file, name);
    progress.hidden = false;
    const job = await send("uploads", body, (share) => (progress.value = share)).finally(
      () => (progress.hidden = true),
    );
    if (signal.aborted) say("The files are sent. Their report is under Upload.");
    else await go(address("upload", { job: job.id }), { scroll: 0 });
  }

  const zone = h(
    "div",
    { class: "drop" },
    h("h2", {}, "Drop files or folders here"),
    h(
      "div",
      { class: "controls" },
      picker("Choose files", "multiple"),
      picker("Choose a folder", "webkitdirectory"),
    ),
    h("p", { class: "words" }, limits()),
    chosen,
  );
  catchDrops(zone, add, signal);
  const project = {
    name: "project",
    required: true,
    list: "projects",
    pattern: "[^\\/]+",
    title: "A name with no slash",
    autocomplete: "off",
  };
  return form(
    { class: "sender" },
    submit,
    zone,
    h(
      "div",
      { class: "controls" },
      field("Project", h("input", project)),
      h(
        "datalist",
        { id: "projects" },
        projects.map((value) => h("option", { value })),
      ),
      field(
        "North, ° clockwise from up",
        h("input", {
          name: "north",
          type: "number",
          step: "any",
          placeholder: "as in the files",
          class: "broad",
        }),
      ),
      field("Profile, if you have one", h("input", { name: "profile", type: "file", accept: ".toml" })),
      h("button", { class: "primary" }, "Upload"),
    ),
    progress,
  );
}

/** The whole window takes a drop, for a browser would open a file that missed the zone. */
function catchDrops(zone, add, signal) {
  for (const kind of ["dragover", "dragleave", "drop"]) {
    const listener = async (event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") add(await dropped(event.dataTransfer));
    };
    addEventListener(kind, listener, { signal });
  }
}

async function latest(signal) {
  const entry = (job) =>
    row([
      h("a", { href: address("upload", { job: job.id }) }, when(job.at)),
      job.project,
      job.user,
      number(job.files),
      number(job.report.added),
      stateOf(job),
    ]);
  const jobs = await get("uploads", {}, signal);
  return (
    jobs.length > 0 &&
    section(
      "Latest uploads",
      table(["When", "Project", "Who", "Files", "Plans added", "State"], jobs.map(entry)),
    )
  );
}

const mebibytes = (bytes) =>
  `${bytes < 2 ** 30 ? (bytes / 2 ** 20).toFixed(1) : number(Math.round(bytes / 2 ** 20))} MiB`;
const limits = () =>
  `One upload holds at most ${counted(me.upload_files, "file")} and ${mebibytes(me.upload_bytes)}.`;
const refusal = (detail) => new Problem(400, JSON.stringify({ detail }));
