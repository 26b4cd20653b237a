// Questions about one floor, as `GET /api/floor` gives it. A "flat" here is any dwelling, as the buttons call it.
import { boxOf, contains, direction, distance, distanceTo, edges, inBox, least } from "./plane.js";

export function flatName(flat) {
  const name = flat.name || flat.plan_id.split("#").at(-1);
  return /^\d+$/.test(name) ? `Flat ${name}` : name;
}

export const spaceName = (space) => space.name || "Unnamed space";

export const flatOf = (floor, space) => floor.dwellings.find((flat) => flat.spaces.includes(space.index));

export const roomsOf = (floor, flat) => flat.spaces.map((index) => floor.spaces[index]);

export const boxRound = (spaces) => boxOf(spaces.flatMap((space) => space.polygon[0]));

export const spacesIn = (floor, box) => floor.spaces.filter((space) => inBox(space.at, box));

export const waysThrough = (floor) => floor.openings.filter((opening) => opening.kind !== "window");

/** The space at a point. Where several overlap, it is the smallest. */
export function spaceAt(floor, point) {
  const size = (space) => {
    const [x0, y0, x1, y1] = boxRound([space]);
    return (x1 - x0) * (y1 - y0);
  };
  return least(
    floor.spaces.filter((space) => contains(space.polygon, point)),
    size,
  );
}

/** The nearest of some walls or openings, within `reach` metres. */
export const nearest = (items, point, reach) => least(items, (item) => distanceTo(item.line, point), reach);

/** The direction of a space's longest wall, in radians. */
export const wallDirection = (space) =>
  direction(least(edges(space.polygon[0]), ([a, b]) => -distance(a, b)));

/** For each side of a door, the spaces that are reached without passing it or leaving the flat; the fewer first. */
export function sidesOf(floor, door) {
  const open = floor.walls.filter((wall) => wall.kind !== "wall");
  const pairs = [...waysThrough(floor), ...open].map((way) => way.spaces).filter((pair) => pair.length === 2);
  const side = (start) => {
    const flat = flatOf(floor, floor.spaces[start]);
    const reached = new Set([start]);
    const mayEnter = (index) => !door.spaces.includes(index) && flatOf(floor, floor.spaces[index]) === flat;
    for (const index of reached)
      for (const next of pairs.filter((pair) => pair.includes(index)).flat())
        if (mayEnter(next)) reached.add(next);
    return [...reached].map((index) => floor.spaces[index]);
  };
  return door.spaces.map(side).sort((a, b) => a.length - b.length);
}

/** The flats that share a wall with some spaces, and do not have them all already. */
export function flatsBeside(floor, spaces) {
  const own = new Set(spaces.map((space) => space.index));
  const walls = floor.walls.filter((wall) => wall.spaces.some((index) => own.has(index)));
  const near = new Set(walls.flatMap((wall) => wall.spaces));
  const lacksSome = (flat) => [...own].some((index) => !flat.spaces.includes(index));
  return floor.dwellings.filter((flat) => flat.spaces.some((index) => near.has(index)) && lacksSome(flat));
}

/** What some edits concern on this storey, as the sheet previews it: their rooms, and the line that one draws. */
export function previewOf(floor, edits) {
  const places = edits
    .flatMap((edit) => edit.rooms ?? [edit.room])
    .filter((place) => place?.[2] === floor.storey);
  const [{ kind, line, outline, at }] = edits;
  const spaces = places.map((place) => spaceAt(floor, place)).filter(Boolean);
  return {
    spaces,
    path: kind === "divide" ? line : outline,
    closed: Boolean(outline),
    corners: at ? [at] : [],
  };
}

/**
 * The name that some edits give another type, if that may hold for all rooms so called. A name that was recognised
 * must be retyped wherever the floor has it, and be no bedroom's: a bath mislabelled "Bedroom" is one slip.
 */
export function retypedName(floor, edits) {
  if (edits.some((edit) => edit.kind !== "type" || edit.type !== edits[0].type)) return null;
  const spaces = previewOf(floor, edits).spaces;
  if (!spaces.length || spaces.some((space) => space.name !== spaces[0].name)) return null;
  const [{ name, type, typed_by }] = spaces;
  const isLeft = (space) => space.name === name && space.type === type && !spaces.includes(space);
  const mayBeMisread = typed_by === "name" && type !== "bedroom" && name.toLowerCase() !== type;
  return typed_by === "unknown" || (mayBeMisread && !floor.spaces.some(isLeft)) ? name : null;
}

/** Every reason for review, with its flat and the number that marks it. One that several flats have is marked once. */
export function doubtsOf(floor) {
  const numbers = new Map();
  return floor.dwellings.flatMap((flat) =>
    flat.reasons.map((reason) => {
      const place = reason.place ?? flat.at;
      const key = `${place} ${reason.text}`;
      if (!numbers.has(key)) numbers.set(key, numbers.size + 1);
      return { ...reason, flat, place, number: numbers.get(key) };
    }),
  );
}
