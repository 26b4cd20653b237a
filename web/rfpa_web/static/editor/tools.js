// What pointing at the drawing does. Each tool is made afresh when it is chosen, so it starts with nothing drawn.
//
// A tool has a `hint`, and `click(aim)`. It may have `preview(aim, from)`, which tells the sheet what a click (or a
// drag from `from`) would do; `drop(from, to)`, to take drags; `stops()`, for the arrow keys; and `finish()`.
import {
  along,
  boxOf,
  contains,
  direction,
  distance,
  least,
  middle,
  nearestOn,
  rectangle,
  squared,
} from "./plane.js";
import {
  flatName,
  flatOf,
  nearest,
  roomsOf,
  sidesOf,
  spaceAt,
  spaceName,
  spacesIn,
  wallDirection,
  waysThrough,
} from "./floor.js";
import { askLength } from "./length.js";

const DOOR_IN_REACHES = 2.5; // a door that is drawn shorter than this is too small to aim at

/** The toolbar, in its order. */
export const TOOLS = [
  { name: "pick", label: "Pick", key: "P", make: pick },
  { name: "box", label: "Box", key: "B", make: box },
  { name: "door", label: "Door", key: "D", make: door },
  { name: "divide", label: "Divide", key: "X", make: divide },
  { name: "add", label: "Add room", key: "R", make: add },
  { name: "trace", label: "Trace", key: "T", make: trace },
  { name: "scale", label: "Scale", key: "L", make: scale },
];

function pick(editor) {
  /** The spaces that a click would pick. A door offers its other side once the first is picked. */
  function target({ point, reach, double }) {
    const { floor } = editor;
    const doors = waysThrough(floor).filter(
      (way) => way.kind !== "opening" && distance(...way.line) > DOOR_IN_REACHES * reach,
    );
    const door = nearest(doors, point, reach);
    if (door) {
      const sides = sidesOf(floor, door);
      const spaces = sides.find((side) => !side.every(editor.isPicked)) ?? sides[0];
      return { spaces, wall: door.line, says: `Door, with ${spaces.length} behind it` };
    }
    const space = spaceAt(floor, point);
    const flat = space && flatOf(floor, space);
    if (!space) return { spaces: [] };
    return { spaces: double && flat ? roomsOf(floor, flat) : [space], says: describe(floor, space) };
  }
  return {
    hint: "Click rooms to pick them. A double click picks a flat, and a door picks all rooms behind it.",
    stops: () => [
      ...roomStops(editor),
      ...waysThrough(editor.floor)
        .filter((way) => way.kind !== "opening")
        .map((way) => middle(way.line)),
    ],
    preview: target,
    click(aim) {
      const { spaces, wall } = target(aim);
      if (wall || !spaces.length) editor.pick(spaces);
      else editor.pick(spaces, aim.double || !editor.isPicked(spaces[0]) ? "add" : "remove");
    },
  };
}

export function box(editor) {
  const within = (a, b) => spacesIn(editor.floor, boxOf([a, b]));
  return twoPoints({
    hint: "Drag a box round the middles of the rooms to pick.",
    preview: (a, b) => ({ path: rectangle(a, b), closed: true, spaces: within(a, b) }),
    finish(a, b) {
      editor.use("pick");
      editor.pick(within(a, b), "add");
    },
  });
}

function door(editor) {
  /** The wall that is aimed at, with the edit that toggles its door. */
  function target({ point, reach }) {
    const { floor } = editor;
    const way = nearest(waysThrough(floor), point, reach);
    const wall = way ?? nearest(floor.walls, point, 3 * reach);
    if (!wall) return {};
    const spaces = wall.spaces.map((index) => floor.spaces[index]);
    const [rooms, at] = [spaces.map((space) => space.at), nearestOn(wall.line, point)];
    const between = spaces.map(spaceName).join(" and ");
    const found = { wall: wall.line, spaces };
    if (way || (rooms.length === 2 && wall.kind !== "wall"))
      return { ...found, says: `Remove the door of ${between}`, edit: { kind: "no_door", rooms, at } };
    if (rooms.length === 2)
      return { ...found, says: `Add a door between ${between}`, edit: { kind: "door", rooms, at } };
    return {
      ...found,
      says: `Put the entrance in ${between}`,
      edit: { kind: "entrance", room: rooms[0], at },
    };
  }
  return {
    hint: "Click a wall to give it a door, or a door to remove it. An outer wall takes the entrance.",
    stops: () => [...editor.floor.walls, ...waysThrough(editor.floor)].map((wall) => middle(wall.line)),
    preview: target,
    click(aim) {
      const { edit } = target(aim);
      if (!edit) editor.refuse("There is no wall of a room here.");
      else if (!aim.double) editor.apply([edit]);
    },
  };
}

function divide(editor) {
  /** The room that most of a line lies in. */
  function crossed(a, b) {
    const at = (share) => along(a, direction([a, b]), share * distance(a, b));
    const met = [0.5, 0.3, 0.7, 0.1, 0.9].map((share) => spaceAt(editor.floor, at(share))).filter(Boolean);
    return least(met, (room) => -met.filter((each) => each === room).length);
  }
  const corners = () => editor.floor.spaces.flatMap((space) => space.polygon.flat());
  return twoPoints({
    hint: "Drag a line across a room, where the missing wall is.",
    snap({ point, reach }, start) {
      const corner = least(corners(), (each) => distance(each, point), reach);
      const room = start && crossed(start, point);
      return room ? squared(start, corner ?? point, wallDirection(room)) : (corner ?? point);
    },
    preview: (a, b) => ({ path: [a, b], spaces: [crossed(a, b)].filter(Boolean) }),
    /** The smaller part is left picked, since it mostly needs a type or another flat next. */
    async finish(a, b) {
      const room = crossed(a, b);
      if (!room) return editor.refuse("That line crosses no room.");
      if (!(await editor.apply([{ kind: "divide", room: room.at, line: [a, b] }]))) return;
      const parts = editor.floor.spaces.filter(
        (space) => space.state !== "dropped" && contains(room.polygon, space.at),
      );
      editor.picked = [least(parts, (part) => part.area)].filter(Boolean);
      editor.use("pick");
    },
  });
}

function add(editor) {
  return {
    hint: "Click inside the walls of a missed room. If they do not close, drag a rectangle.",
    addsRooms: true,
    preview: (aim, from) => (from ? { path: draggedRectangle(editor, from, aim), closed: true } : {}),
    click: (aim) => aim.double || editor.addRoom({ at: [...aim.point, editor.floor.storey] }),
    drop: (from, to) => editor.addRoom({ outline: draggedRectangle(editor, from, to) }),
  };
}

function trace(editor) {
  const hint = "Click each corner of the room, then the first again.";
  return { hint, addsRooms: true, ...outlining(editor, (outline) => editor.addRoom({ outline })) };
}

/** A tool that gives a room another outline. */
export const redraw = (room) => (editor) => {
  async function store(outline) {
    if (await editor.apply([{ kind: "add_room", rooms: [room.at], storey: room.at[2], outline }]))
      editor.use("pick");
  }
  return {
    hint: "Drag a rectangle, or click each corner and then the first again.",
    ...outlining(editor, store),
  };
};

/** The part of a tool that takes an outline, corner by corner or as a dragged rectangle. */
function outlining(editor, store) {
  let corners = [];
  const closes = ({ point, reach }) => corners.length > 2 && distance(point, corners[0]) < 1.5 * reach;
  function next(aim) {
    if (closes(aim)) return corners[0];
    const corner = editor.source.cornerNear(aim.point, aim.reach);
    return corner ?? (corners.length ? squared(corners.at(-1), aim.point, 0) : aim.point);
  }
  function finish(outline = corners) {
    if (outline.length < 3) return editor.refuse("A room needs at least three corners.");
    corners = [];
    store(outline);
  }
  return {
    showsWithoutAim: true,
    finish,
    back: () => corners.pop(),
    preview(aim, from) {
      if (from && !corners.length) return { path: draggedRectangle(editor, from, aim), closed: true };
      const path = aim ? [...corners, next(aim)] : corners;
      return path.length
        ? { path, corners: path, words: path.length > 1 && measured(editor, path.slice(-2)) }
        : {};
    },
    click(aim) {
      if (closes(aim) || (aim.double && corners.length > 2)) finish();
      else if (!aim.double) corners.push(next(aim));
    },
    drop: (from, to) =>
      corners.length ? corners.push(next(to)) : finish(draggedRectangle(editor, from, to)),
  };
}

function scale(editor) {
  return twoPoints({
    hint: "Drag along something whose length you know, such as a dimension or the scale bar.",
    snap: (aim, start) => (start ? squared(start, onCorner(editor, aim), 0) : onCorner(editor, aim)),
    preview: (a, b) => ({ path: [a, b], corners: [a, b], words: measured(editor, [a, b]) }),
    async finish(a, b) {
      const metres = await askLength(measured(editor, [a, b]));
      editor.focus();
      if (metres && (await editor.apply([{ kind: "scale", line: [a, b], metres }]))) editor.use("pick");
    },
  });
}

/** A tool that waits for a click on a room of a flat, and stores the edit that `editFor(room, flat)` gives. */
export const chooseFlat = (hint, editFor) => (editor) => {
  function target({ point }) {
    const room = spaceAt(editor.floor, point);
    const flat = room && flatOf(editor.floor, room);
    return flat ? { room, flat, spaces: roomsOf(editor.floor, flat), says: flatName(flat) } : {};
  }
  return {
    hint,
    stops: () => roomStops(editor),
    preview: target,
    async click(aim) {
      const { room, flat } = target(aim);
      if (!flat) editor.refuse("There is no room of a flat here.");
      else if (await editor.apply([editFor(room, flat)])) editor.use("pick");
    },
  };
};

/** A tool that takes two points, by one drag or by two clicks. */
function twoPoints({ hint, snap = (aim) => aim.point, preview, finish }) {
  let start = null;
  function end(first, aim) {
    start = null;
    if (distance(first, aim.point) > aim.reach) finish(first, snap(aim, first));
  }
  return {
    hint,
    showsWithoutAim: true,
    preview(aim, from) {
      const first = from ? snap(from) : start;
      if (first && aim) return preview(first, snap(aim, first));
      return { corners: [first ?? (aim && snap(aim))].filter(Boolean) };
    },
    click: (aim) => (start ? end(start, aim) : (start = snap(aim))),
    drop: (from, to) => end(snap(from), to),
  };
}

const roomStops = (editor) => editor.floor.spaces.map((space) => space.at.slice(0, 2));

const onCorner = (editor, { point, reach }) => editor.source.cornerNear(point, reach) ?? point;

const draggedRectangle = (editor, from, to) => rectangle(onCorner(editor, from), onCorner(editor, to));

const measured = (editor, line) => editor.floor.scaled && `${distance(...line).toFixed(2)} m`;

function describe(floor, space) {
  const flat = flatOf(floor, space);
  return `${spaceName(space)}: ${flat ? `${space.type} of ${flatName(flat)}` : space.state}`;
}
