// Sending files to the library, and what came of it.
import { address, go } from "../address.js";
import { get, isEditor, me, Problem, request, uploadForm } from "../api.js";
import {
  buttonLink,
  checkbox,
  controls,
  field,
  fill,
  h,
  input,
  link,
  masthead,
  remark,
  section,
} from "../dom.js";
import { listing } from "../parts/listing.js";
import { liveReport, stateOf } from "../parts/upload-report.js";
import { action, announce, empty, form, loadLater } from "../feedback.js";
import { counted, dateTime, fileSize, number } from "../formatting.js";

const NAMES_SHOWN = 8;
const UPLOADS_A_PAGE = 20;
const FILES_OFFERED = 2000;

// The files that this tab sent last, so that one can be sent again to replace or supersede a stored file.
let lastSent = {};

export async function upload(params, signal) {
  const { job } = params;
  if (!isEditor()) return ["Upload", empty("Only an editor can upload plans.")];
  if (job) {
    const more = buttonLink(address("upload"), "Upload more");
    return [
      "Upload",
      masthead("Upload", "Files are read whether or not this page stays open.", more),
      await liveReport(params, signal),
    ];
  }
  const projects = me.projects ?? (await get("projects", {}, signal)).map(({ value }) => value);
  const about =
    "IFC, DWG, DXF, PDF, GIS tables and pictures, or folders and zips of them. A new revision of a file revises its plans.";
  return [
    "Upload",
    masthead("Upload", about),
    uploader(projects, params, signal),
    loadLater(() => earlierUploads(params, signal), null),
  ];
}

/** `params` may fill in `project`, `replace` and `supersedes`, and name a `file` of the upload `again`. */
function uploader(projects, params, signal) {
  const files = new Map();
  const chosen = h("div", { role: "status" });
  const progress = h("progress", { hidden: true, "aria-label": "Sending" });
  const size = () => [...files.values()].reduce((sum, file) => sum + file.size, 0);

  function add(named) {
    for (const [name, file] of named) files.set(name, file);
    const names =
      [...files.keys()].slice(0, NAMES_SHOWN).join(", ") + (files.size > NAMES_SHOWN ? ", …" : "");
    const clear = action("Clear", () => (files.clear(), add([])), { class: "plain" });
    const total = h("b", {}, `${counted(files.size, "file")}, ${fileSize(size())} `);
    fill(chosen, files.size > 0 && [total, clear, remark(names)]);
  }
  function picker(label, kind) {
    const onchange = ({ target }) => {
      add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
      target.value = "";
    };
    const hidden = h("input", { type: "file", hidden: true, [kind]: true, onchange });
    return [hidden, h("button", { type: "button", onclick: () => hidden.click() }, label)];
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
      replace: values.has("replace"),
      supersedes: values.get("supersedes"),
    };
    for (const [name, value] of Object.entries(settings)) if (value) body.append(name, value);
    for (const [name, file] of files) body.append("files", file, name);
    progress.hidden = false;
    const job = await uploadForm("uploads", body, (share) => (progress.value = share)).finally(
      () => (progress.hidden = true),
    );
    lastSent = { job: job.id, files, north: values.get("north"), profile: values.get("profile") };
    if (signal.aborted) announce("The files are sent. Their report is under Upload.");
    else await go(address("upload", { job: job.id }), { scroll: 0 });
  }

  const zone = h(
    "div",
    { class: "drop" },
    h("h2", {}, "Drop files or folders here"),
    controls(picker("Choose files", "multiple"), picker("Choose a folder", "webkitdirectory")),
    remark(limits()),
    chosen,
  );
  catchDrops(zone, add, signal);
  const earlier = params.again && params.again === lastSent.job ? lastSent : {};
  if (earlier.files) add(withCompanions(earlier.files, params.file));
  const profile = h("input", { name: "profile", type: "file", accept: ".toml" });
  if (earlier.profile?.name) {
    const transfer = new DataTransfer();
    transfer.items.add(earlier.profile);
    profile.files = transfer.files;
  }
  const stored = h("datalist", { id: "stored-files" });
  async function listFiles({ target }) {
    const project = target.form.elements.project.value.trim();
    const ids = projects.includes(project) ? await get("files", { project }, signal).catch(() => []) : [];
    fill(
      stored,
      ids.slice(0, FILES_OFFERED).map((value) => h("option", { value })),
    );
  }
  const noSlash = { pattern: "[^\\/]+", title: "A name with no slash" };
  const north = {
    name: "north",
    type: "number",
    step: "any",
    placeholder: "as in the files",
    class: "broad",
    value: earlier.north,
  };
  const options = projects.map((value) => h("option", { value }));
  return form(
    { class: "sender" },
    submit,
    zone,
    controls(
      input("Project", {
        name: "project",
        value: params.project,
        required: true,
        list: "projects",
        autocomplete: "off",
        ...noSlash,
      }),
      h("datalist", { id: "projects" }, options),
      input("North, ° clockwise from up", north),
      field("Profile, if you have one", profile),
    ),
    controls(
      input("Supersedes, if it revises a file of another name", {
        name: "supersedes",
        value: params.supersedes,
        list: "stored-files",
        autocomplete: "off",
        size: 40,
        onfocus: listFiles,
      }),
      stored,
      checkbox("Replace a stored file of the same name, even if it is another building", {
        name: "replace",
        checked: Boolean(params.replace),
      }),
      h("button", { class: "primary" }, "Upload"),
    ),
    progress,
  );
}

/** The [name, file] of one file and, for a shapefile, of its other parts. */
function withCompanions(files, name = "") {
  const stem = /\.shp$/i.test(name) && name.slice(0, -3);
  return [...files].filter(([each]) => each === name || (stem && each.slice(0, -3) === stem));
}

/** The whole window takes a drop, for a browser would open a file that missed the zone. */
function catchDrops(zone, add, signal) {
  for (const kind of ["dragover", "dragleave", "drop"]) {
    const listener = async (event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") add(await droppedFiles(event.dataTransfer));
    };
    addEventListener(kind, listener, { signal });
  }
}

/** A [name, file] for each, where a name keeps its folders. Call it within the event, or the drop is gone. */
async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesWithin(entry) : [[file.name, file]];
  });
  return (await Promise.all(found)).flat();
}

async function filesWithin(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const [reader, files] = [entry.createReader(), []];
  // A reader gives a folder's entries a batch at a time, and then an empty batch.
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;) {
    files.push(...(await Promise.all(batch.map(filesWithin))).flat());
  }
  return files;
}

async function earlierUploads(params, signal) {
  const rows = await listing(params, {
    ask: (more) => request("uploads", more, { signal }),
    size: UPLOADS_A_PAGE,
    noun: "upload",
    usual: "Latest first",
    columns: () => [
      ["When", "at", (job) => link(address("upload", { job: job.id }), dateTime(job.at))],
      ["Project", "project", (job) => job.project],
      ["Who", "user", (job) => job.user],
      ["Files", "files", (job) => number(job.files)],
      ["Plans added", "added", (job) => number(job.report.added)],
      ["State", "state", stateOf],
    ],
  });
  return section("Latest uploads", rows);
}

const limits = () =>
  `One upload holds at most ${counted(me.upload_files, "file")} and ${fileSize(me.upload_bytes)}.`;
const refusal = (detail) => new Problem(400, JSON.stringify({ detail }));
