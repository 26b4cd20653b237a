// The views of the drawing that gave no plan, such as a storey that was taken for a copy.
import { get } from "../api.js";
import { h } from "../dom.js";
import { loadLater } from "../feedback.js";
import { counted } from "../formatting.js";
import { viewCommands } from "./commands.js";
import { button } from "./panel.js";
import { Source } from "./source.js";

const THUMBNAIL = [320, 200]; // pixels

/** It stays the same element while the views do, so that it stays open and its pictures are fetched once. */
export function spareViewsSection(editor) {
  const { id, views = [], lines } = editor.floor;
  if (!views.length) return null;
  const card = ({ view, title, bounds }, index) => {
    const picture = async () => thumbnail(await get("floor/lines", { id, view: index, v: lines }), bounds);
    const own = { id: "own", label: "A floor of its own", run: () => addFloor(editor, view) };
    const commands = editor.mayEdit ? [...viewCommands(editor, { view }), own] : [];
    const buttons = commands.map((command) =>
      button({ ...command, id: `view-${index}-${command.id}`, key: false }),
    );
    const name = h("header", {}, h("b", {}, title || `View ${index + 1}`));
    return h("li", {}, name, loadLater(picture), h("div", { class: "buttons" }, buttons));
  };
  const cards = h("ul", { class: "flats" });
  const ontoggle = () => cards.firstChild ?? cards.append(...views.map(card));
  const summary = h("summary", {}, `${counted(views.length, "other view")} in the drawing`);
  return h("section", { class: "spare-views" }, h("details", { ontoggle }, summary, cards));
}

async function addFloor(editor, view) {
  const storey = Math.max(...editor.floor.storeys) + 1;
  if (await editor.apply([{ kind: "storey", view, storey }])) await editor.showStorey(storey);
}

function thumbnail(lines, box) {
  const scale = Math.min(THUMBNAIL[0] / (box[2] - box[0]), THUMBNAIL[1] / (box[3] - box[1]));
  const size = [(box[2] - box[0]) * scale, (box[3] - box[1]) * scale];
  const canvas = h("canvas", { role: "img", "aria-label": "The view's lines" });
  new Source(lines).paintLines(canvas, { size, scale, box });
  return canvas;
}
