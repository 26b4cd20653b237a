// What can be done with the picked rooms. The panel's buttons and the keys both come from here.
import { me } from "../api.js";
import { capitalised } from "../formatting.js";
import { flatName, flatOf, flatsBeside, roomsOf } from "./floor.js";
import { chooseFlat, redraw } from "./tools.js";

const MOST_NEIGHBOURS = 4; // that get a button each
const SHARED_TYPES = ["stair", "lift", "corridor", "shaft", "other"];

/** The first ten types have the keys 1 to 9 and 0. */
export const typeKey = (index) => index < 10 && String((index + 1) % 10);

/** The commands that make sense now, in groups. Each has an `id`, a `label`, `run()`, and perhaps a `key`. */
export function commandsFor(editor) {
  const { floor, picked } = editor;
  const rooms = picked.map((space) => space.at);
  const here = picked.filter((space) => space.at[2] === floor.storey);
  const takes = (kind) => rooms.length > 0 && floor.kinds.includes(kind);
  const allAre = (state) => picked.every((space) => space.state === state);
  const stores = (kind, values) => () => editor.apply([{ kind, ...values }]);
  /** A command that stores one edit of the picked rooms, if the floor takes its kind. */
  const edit = (kind, label, key, values = { rooms }) =>
    takes(kind) && { id: kind, label, key, run: stores(kind, values) };

  const flat = here.length > 0 && flatOf(floor, here[0]);
  const isOneFlat = flat && flat.spaces.length === here.length && roomsOf(floor, flat).every(editor.isPicked);
  const isOnlyFlat = allAre("room") && floor.dwellings.length === 1 && floor.storeys.length === 1;

  const addTo = (flat, index) => ({
    id: `into-${index}`,
    label: `Add to ${flatName(flat)}`,
    flat,
    run: stores("merge", { rooms, into: flat.at }),
  });
  const addToAny = asks(editor, "Click a room of the flat that takes them.", (room) => ({
    kind: "merge",
    rooms,
    into: room.at,
  }));
  const redrawIt = () => editor.useOwn(redraw(picked[0]));
  const belonging = [
    !(isOneFlat && flat.storeys.length === 1) && edit("split", "Make a flat", "F"),
    takes("merge") && flatsBeside(floor, here).slice(0, MOST_NEIGHBOURS).map(addTo),
    takes("merge") && !isOnlyFlat && { id: "merge", label: "Add to a flat…", key: "M", run: addToAny },
    !allAre("shared") && edit("share", "Make shared", "S"),
    !allAre("dropped") && edit("drop", "Drop", "Delete"),
    rooms.length > 1 && edit("join", "Join into one room", "J"),
    takes("add_room") &&
      rooms.length === 1 &&
      here.length === 1 && { id: "redraw", label: "Redraw…", key: "E", run: redrawIt },
    isOneFlat && !flat.retired && edit("retire", "Retire this plan", false, { room: flat.at }),
  ];
  const type = (name, index) => ({
    id: `type-${name}`,
    label: capitalised(name),
    key: typeKey(index),
    type: name,
    current: picked.every((space) => space.type === name),
    run: () => editor.apply(rooms.map((room) => ({ kind: "type", room, type: name }))),
  });
  const shareAs = (as) => ({ id: `as-${as}`, label: capitalised(as), run: stores("share", { rooms, as }) });
  // The only flat here can be a copy of another building's, but is made a storey of that from there.
  const fitsView = ({ id }) => !isOnlyFlat || (id === "copy" && floor.others.length > 0);
  return {
    belonging: belonging.flat().filter(Boolean),
    types: takes("type") ? me.room_types.map(type) : [],
    sharedAs: takes("share") && allAre("shared") ? SHARED_TYPES.map(shareAs) : [],
    view: takes("storey") ? viewCommands(editor, { room: rooms[0] }).filter(fitsView) : [],
  };
}

/** What can be said of a view. `which` is `{room}` for the view that has that room, or `{view}` for a spare one. */
export function viewCommands(editor, which) {
  const storey = (side, number) => ({
    id: `storey-${side}`,
    label: `The storey ${side}…`,
    run: asks(editor, `Click a room of the house that this view lies ${side}.`, (room, flat) => ({
      kind: "storey",
      ...which,
      of: room.at,
      storey: number(flat.storeys),
    })),
  });
  return [
    storey("above", (own) => Math.max(...own) + 1),
    storey("below", (own) => Math.min(...own) - 1),
    { id: "copy", label: "A mere copy", key: "C", run: () => editor.apply([{ kind: "copy", ...which }]) },
  ];
}

const asks = (editor, hint, edit) => () => editor.useOwn(chooseFlat(hint, edit));
