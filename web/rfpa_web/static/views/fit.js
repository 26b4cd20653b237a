// The plans that fit a rectangle, or an outline in a file.
import { address, addressWith, go } from "../address.js";
import { request } from "../api.js";
import { checkbox, dropdown, field, h, input, masthead } from "../dom.js";
import { PLAN_ORDERS, planGrid, RANKED } from "../parts/cards.js";
import { listing } from "../parts/listing.js";
import { phraseField } from "../parts/phrase-box.js";
import { chips, searchParameters } from "../parts/search-bar.js";
import { empty, form, loadSoon } from "../feedback.js";
import { COMPASS, size } from "../formatting.js";

const SIDES = Object.entries(COMPASS);
const UNITS = [["", "as in the file"], ...["mm", "cm", "m", "in", "ft"].map((unit) => [unit, unit])];
// An address cannot hold a file, so it holds the name of one that was chosen on this page.
const outlines = new Map();

export async function fit(params, signal) {
  const byFile = params.by === "file";
  const tab = (label, by) =>
    h("a", { href: address("fit", { by }), "aria-current": String(byFile === Boolean(by)) }, label);
  const tabs = [tab("By size"), tab("By outline", "file")];
  const about =
    "The plans that go within an outline, turned or mirrored if need be. The outline's north is up.";
  const heading = masthead("Fit", about, h("nav", { class: "switch", "aria-label": "Outline" }, tabs));
  const below = [chips(params, signal), loadSoon(() => results(params, byFile, signal))];
  return ["Fit", heading, outlineForm(params, byFile), await Promise.all(below)];
}

function outlineForm(params, byFile) {
  const metres = (name) =>
    h("input", { name, id: name, type: "number", min: 1, step: "any", required: true, value: params[name] });
  const sides = [field("West to east, m", metres("width")), field("North to south, m", metres("depth"))];
  const kept = outlines.has(params.outline);
  const label = kept ? `In place of ${params.outline}` : "A drawing of the outline";
  const file = [
    input(label, { type: "file", name: "file", required: !kept }),
    input("Layer", { name: "layer", value: params.layer, size: 8 }),
    field("Unit", dropdown({ name: "unit" }, UNITS, params.unit)),
  ];
  const side = ([value, name]) =>
    checkbox(name, { name: "windows", value, checked: params.windows?.includes(value) });

  function submit(values) {
    const { file, ...given } = Object.fromEntries(values);
    if (file?.name) outlines.set(file.name, file);
    const windows = values.getAll("windows").join("");
    return go(addressWith({ outline: file?.name || params.outline, ...given, windows }));
  }
  return form(
    { class: "controls card outline" },
    submit,
    byFile ? file : sides,
    field("Entrance", dropdown({ name: "entrance" }, [["", "any side"], ...SIDES], params.entrance)),
    h("fieldset", {}, h("legend", {}, "Windows only to the"), SIDES.map(side)),
    phraseField(params.q),
    h("button", { class: "primary", id: "fit" }, "Fit"),
  );
}

async function results(params, byFile, signal) {
  const { entrance, windows = "", width, depth, outline, layer, unit } = params;
  if (byFile && outline && !outlines.has(outline))
    return empty(`Choose ${outline} again.`, "An address cannot carry a file.");
  if (byFile ? !outline : !width || !depth)
    return empty(byFile ? "Choose a file that holds one closed outline." : "Give a width and a depth.");
  const wanted = {
    ...searchParameters(params),
    entrance,
    windows: [...windows],
    k: RANKED.plans,
    thumbnails: true,
  };
  const ask = (more) =>
    byFile
      ? request(
          "fit",
          { ...wanted, ...more },
          { method: "POST", body: outlineBody(outline, { layer, unit }), signal },
        )
      : request("fit", { ...wanted, width, depth, ...more }, { signal });
  return listing(params, {
    ask,
    size: RANKED.pageSize,
    noun: "plan",
    count: (total) => total === RANKED.plans && `The ${total} that fill it best`,
    none: empty("No plan fits.", "Try a larger outline, or ask less of it."),
    usual: "Fullest first",
    orders: { overlap: "Fill", width: "Width", depth: "Depth", ...PLAN_ORDERS },
    show: (found) => planGrid(found.plans, placement, "roomy"),
    plans: true,
  });
}

function outlineBody(name, options) {
  const body = new FormData();
  body.append("outline", outlines.get(name));
  for (const [option, value] of Object.entries(options)) if (value) body.append(option, value);
  return body;
}

function placement(plan) {
  const words = `Fills ${Math.round(plan.overlap * 100)}% · ${size(plan)} m`;
  return h("p", { class: "difference" }, words, plan.mirrored && " · mirrored");
}
