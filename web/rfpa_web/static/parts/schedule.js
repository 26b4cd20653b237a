// A plan's rooms as a table, in which an editor can correct their types.
import { refresh } from "../address.js";
import { me } from "../api.js";
import { controls, dropdown, h, row, table } from "../dom.js";
import { action, announce, form, loadLater } from "../feedback.js";
import { COMPASS, size, tenths } from "../formatting.js";
import { announceChange, correct, roomNameOffer } from "./corrections.js";
import { highlightRoom, swatch } from "./drawing.js";

const TYPED_BY = {
  unknown: "name not recognised",
  generic: "inferred",
  contents: "inferred",
  user: "corrected",
};

/** Pointing at a row highlights its room in `figure`. Columns that the plan cannot fill are left out. */
export function schedule(plan, figure, { editable = false } = {}) {
  const shows = (key) => !editable && plan.rooms.some((room) => typeof room[key] === "number");
  const metres = (key) => (room) => (typeof room[key] === "number" ? room[key].toFixed(2) : "–");
  const columns = [
    ["Room", (room) => room.name],
    ["Type", (room) => typeOf(plan, room, editable)],
    plan.storeys > 1 && ["Storey", (room) => room.storey],
    plan.area !== null && ["m²", (room) => tenths(room.area)],
    plan.area !== null && !editable && ["Size, m", size],
    shows("clear_width") && ["Clear width, m", metres("clear_width")],
    shows("height") && ["Height, m", metres("height")],
    shows("bedspaces") && ["Sleeps", (room) => room.bedspaces ?? "–"],
    plan.north !== null &&
      !editable && ["Faces", (room) => room.facing?.map((side) => COMPASS[side]).join(", ") || "–"],
  ].filter(Boolean);
  const rows = plan.rooms.map((room, index) => {
    const [on, off] = [() => highlightRoom(figure, index), () => highlightRoom(figure, null)];
    const pointing = { onpointerenter: on, onfocusin: on, onpointerleave: off, onfocusout: off };
    const cells = columns.map(([, cell]) => cell(room));
    return row(cells, pointing);
  });
  const headings = columns.map(([heading]) => heading);
  const rooms = table(headings, rows, { figures: true });
  if (!editable) return rooms;
  const saving = h("button", { class: "primary", id: "save-types" }, "Save room types");
  return [
    form({}, (values) => save(plan, values), rooms, controls(saving)),
    loadLater(() => offers(plan), null),
  ];
}

/** For each name that was corrected in this plan, a button that does the same in the rest of its project. */
async function offers({ project, rooms }) {
  const named = Map.groupBy(rooms, (room) => room.name);
  const typedAlike = ([first, ...others]) =>
    [first, ...others].every((room) => room.typed_by === "user" && room.type === first.type);
  const corrected = [...named.values()].filter(typedAlike);
  const found = await Promise.all(corrected.map(([{ name, type }]) => roomNameOffer(project, name, type)));
  const button = ({ label, accept }) =>
    action(label, async () => {
      const change = await accept();
      await refresh();
      announceChange(`${label}.`, change);
    });
  return h("div", { class: "controls offers" }, found.filter(Boolean).map(button));
}

function typeOf(plan, room, editable) {
  const oninput = ({ target }) => target.previousSibling.replaceWith(swatch(target.value));
  const options = me.room_types.map((each) => [each, each]);
  const attributes = { name: room.room_id, "aria-label": `Type of ${room.name}`, oninput };
  const type = editable ? dropdown(attributes, options, room.type) : room.type;
  const withdraw = () =>
    correct([plan.plan_id], { rooms: { [room.room_id]: null } }, "Correction withdrawn.");
  const button = { class: "plain", "aria-label": `Withdraw the correction of ${room.name}` };
  const origin = TYPED_BY[room.typed_by];
  return [
    h("span", { class: "type" }, swatch(room.type), type),
    room.subtype && h("small", {}, room.subtype === "wc" ? "WC" : room.subtype.replace("_", " ")),
    origin && h("small", { class: room.typed_by === "unknown" && "warning" }, origin),
    editable && plan.corrected.rooms.includes(room.room_id) && action("Withdraw", withdraw, button),
  ];
}

async function save(plan, values) {
  const retyped = plan.rooms.filter((room) => values.get(room.room_id) !== room.type);
  const types = retyped.map((room) => [room.room_id, values.get(room.room_id)]);
  if (!types.length) return announce("No type was changed.");
  await correct([plan.plan_id], { rooms: Object.fromEntries(types) }, "Room types saved.");
}
