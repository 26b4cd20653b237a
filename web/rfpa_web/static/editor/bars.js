// The controls above and upon the drawing.
import { me } from "../api.js";
import { dropdown, h } from "../dom.js";
import { capitalised } from "../formatting.js";
import { typeKey } from "./commands.js";
import { button } from "./panel.js";
import { icon } from "./svg.js";
import { TOOLS } from "./tools.js";

const EDIT_OF_TOOL = { door: "door", divide: "divide", add: "add_room", trace: "add_room", scale: "scale" };

/** The tools whose edits this floor takes. */
export const toolsFor = ({ floor, mayEdit }) =>
  TOOLS.filter(({ name }) => mayEdit && (!EDIT_OF_TOOL[name] || floor.kinds.includes(EDIT_OF_TOOL[name])));

export function toolbar(editor) {
  const tool = ({ name, label, key }) => {
    const attributes = {
      "aria-pressed": String(editor.tool.name === name),
      title: `${label} (${key})`,
      "aria-keyshortcuts": key,
    };
    return button({ id: `tool-${name}`, label, run: () => editor.use(name) }, attributes, icon(name));
  };
  const step = (id, label, steps, keys) => {
    const title = steps.length ? `${label}: ${steps.at(-1).summary} (${keys})` : label;
    return button(
      { id, label, run: editor[id] },
      { "aria-disabled": String(!steps.length), title },
      icon(id),
    );
  };
  const { done, undone } = editor.session;
  return [
    h("div", { class: "tools", role: "group", "aria-label": "Tools" }, toolsFor(editor).map(tool)),
    editor.mayEdit &&
      h(
        "div",
        { class: "tools steps" },
        step("undo", "Undo", done, "Ctrl+Z"),
        step("redo", "Redo", undone, "Ctrl+Shift+Z"),
      ),
  ];
}

/** What the tool in hand does, with its options. */
export function hintBar(editor) {
  const { hint, name, addsRooms, finish } = editor.tool;
  if (!editor.mayEdit)
    return h("p", {}, "Drag to pan, and scroll or pinch to zoom. Only an editor can change the reading.");
  const option = (type, index) => [type, capitalised(type) + (typeKey(index) ? ` (${typeKey(index)})` : "")];
  const types = [["", "Type from its name"], ...me.room_types.map(option)];
  const onchange = ({ target }) => editor.addAs(target.value);
  const end = { id: "end-tool", label: name && !finish ? "Done" : "Cancel", run: () => editor.use("pick") };
  return [
    h("p", {}, hint),
    addsRooms &&
      dropdown(
        { id: "editor-new-type", "aria-label": "Type of the new room", onchange },
        types,
        editor.newType,
      ),
    finish && button({ id: "finish", label: "Finish", run: finish }),
    name !== "pick" && button(end),
  ];
}

/** The choice of storey, and of the file's other buildings. */
export function floorBar(editor) {
  const { id, storey, storeys, others = [] } = editor.floor;
  const storeyOptions = storeys.map((each) => [String(each), `Storey ${each}`]);
  const toStorey = {
    id: "editor-storey",
    "aria-label": "Storey",
    onchange: ({ target }) => editor.showStorey(Number(target.value)),
  };
  const toOther = {
    id: "editor-other",
    "aria-label": "Building",
    onchange: ({ target }) => editor.switchTo(target.value),
  };
  const drawings = [id, ...others.map((other) => other.id)]
    .sort()
    .map((each, index, all) => [each, `Building ${index + 1} of ${all.length}`]);
  return [
    others.length > 0 && dropdown(toOther, drawings, id),
    storeys.length > 1 && dropdown(toStorey, storeyOptions, String(storey)),
  ];
}

export function zoomBar(editor) {
  const control = (name, label, run, attributes) =>
    h(
      "button",
      { type: "button", "aria-label": label, title: label, onclick: run, ...attributes },
      icon(name),
    );
  function toggleReading({ currentTarget }) {
    currentTarget.setAttribute("aria-pressed", editor.element.classList.toggle("source-only"));
  }
  return [
    control("source", "Show the source alone", toggleReading, { "aria-pressed": "false" }),
    control("whole", "Show the whole drawing", () => editor.showAll()),
    control("closer", "Zoom in", () => editor.zoomBy(1)),
    control("farther", "Zoom out", () => editor.zoomBy(-1)),
  ];
}
