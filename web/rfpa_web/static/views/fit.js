// The plans that fit a rectangle, or an outline in a file.
import { address, go } from "../address.js";
import { ask, get } from "../api.js";
import { choice, field, h, masthead, tick } from "../dom.js";
import { card, grid, leftOut, tally } from "../parts/cards.js";
import { download } from "../parts/download.js";
import { empty, form, soon } from "../states.js";
import { COMPASS, counted, size } from "../words.js";

const SHOWN = 24;
const SIDES = Object.entries(COMPASS);
const UNITS = [["", "as in the file"], ...["mm", "cm", "m", "in", "ft"].map((unit) => [unit, unit])];
// An address cannot hold a file, so it holds the name of one that was chosen on this page.
const outlines = new Map();

export async function fit(asked, signal) {
  const byFile = asked.by === "file";
  const tab = (label, by) =>
    h("a", { href: address("fit", { by }), "aria-current": String(byFile === Boolean(by)) }, label);
  const tabs = h(
    "nav",
    { class: "switch", "aria-label": "Outline" },
    tab("By size"),
    tab("By outline", "file"),
  );
  const about =
    "The plans that go within an outline, turned or mirrored if need be. The outline's north is up.";
  return [
    "Fit",
    masthead("Fit", about, tabs),
    outlineForm(asked, byFile),
    await soon(() => results(asked, byFile, signal)),
  ];
}

function outlineForm(asked, byFile) {
  const metres = (name) =>
    h("input", { name, id: name, type: "number", min: 1, step: "any", required: true, value: asked[name] });
  const sides = [field("West to east, m", metres("width")), field("North to south, m", metres("depth"))];
  const kept = outlines.has(asked.outline);
  const file = [
    field(
      kept ? `In place of ${asked.outline}` : "A drawing of the outline",
      h("input", { type: "file", name: "file", required: !kept }),
    ),
    field("Layer", h("input", { name: "layer", value: asked.layer, size: 8 })),
    field("Unit", choice({ name: "unit" }, UNITS, asked.unit)),
  ];
  const side = ([value, name]) =>
    tick(name, { name: "windows", value, checked: asked.windows?.includes(value) });

  function submit(values) {
    const { file, ...given } = Object.fromEntries(values);
    if (file?.name) outlines.set(file.name, file);
    return go(
      address("fit", {
        by: asked.by,
        outline: file?.name || asked.outline,
        ...given,
        windows: values.getAll("windows").join(""),
      }),
    );
  }
  return form(
    { class: "controls card outline" },
    submit,
    byFile ? file : sides,
    field("Entrance", choice({ name: "entrance" }, [["", "any side"], ...SIDES], asked.entrance)),
    h("fieldset", {}, h("legend", {}, "Windows only to the"), SIDES.map(side)),
    field(
      "Among",
      h("input", {
        name: "q",
        id: "q",
        value: asked.q,
        placeholder: "all plans, or such as two-bed",
        size: 24,
      }),
    ),
    h("button", { class: "primary", id: "fit" }, "Fit"),
  );
}

async function results({ q, entrance, windows = "", width, depth, outline, layer, unit }, byFile, signal) {
  if (byFile && outline && !outlines.has(outline))
    return empty(`Choose ${outline} again.`, "An address cannot carry a file.");
  if (byFile ? !outline : !width || !depth)
    return empty(byFile ? "Choose a file that holds one closed outline." : "Give a width and a depth.");
  const wanted = { q, entrance, windows: [...windows], k: SHOWN, thumbnails: true };
  const found = byFile
    ? await ask("fit", wanted, outlineBody(outline, { layer, unit }), signal)
    : await get("fit", { ...wanted, width, depth }, signal);
  const ids = found.plans.map((plan) => plan.plan_id);
  return [
    tally(
      ids.length === SHOWN ? `The ${SHOWN} that fill it best` : counted(ids.length, "plan"),
      found.reading,
      ids.length > 0 && download({ id: ids }),
    ),
    leftOut(found),
    ids.length
      ? grid(
          found.plans.map((plan) => card(plan, placement(plan))),
          "roomy",
        )
      : empty("No plan fits.", "Try a larger outline, or ask less of it."),
  ];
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
