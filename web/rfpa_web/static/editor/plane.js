// Plane geometry. A point is [x, y], a box is [x0, y0, x1, y1], and a polygon is its outer ring, then its holes.

export const distance = ([ax, ay], [bx, by]) => Math.hypot(bx - ax, by - ay);

export const middle = ([[ax, ay], [bx, by]]) => [(ax + bx) / 2, (ay + by) / 2];

export const direction = ([[ax, ay], [bx, by]]) => Math.atan2(by - ay, bx - ax);

export const along = ([x, y], angle, length) => [x + length * Math.cos(angle), y + length * Math.sin(angle)];

export const edges = (ring) => ring.map((point, index) => [point, ring[(index + 1) % ring.length]]);

export const rectangle = ([ax, ay], [bx, by]) => [
  [ax, ay],
  [bx, ay],
  [bx, by],
  [ax, by],
];

export const boxesMeet = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];

export const inBox = ([x, y], box) => boxesMeet([x, y, x, y], box);

export function boxOf(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [box[0], box[1]] = [Math.min(box[0], x), Math.min(box[1], y)];
    [box[2], box[3]] = [Math.max(box[2], x), Math.max(box[3], y)];
  }
  return box;
}

/** The point of a segment that is nearest to `point`. */
export function nearestOn([[ax, ay], [bx, by]], [x, y]) {
  const [dx, dy] = [bx - ax, by - ay];
  const share = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy) || 0));
  return [ax + share * dx, ay + share * dy];
}

export const distanceTo = (segment, point) => distance(nearestOn(segment, point), point);

export function contains(polygon, [x, y]) {
  const crosses = ([[ax, ay], [bx, by]]) => ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay);
  return polygon.flatMap(edges).filter(crosses).length % 2 === 1;
}

/** The item with the least `measure`, if that is under `limit`. */
export function least(items, measure, limit = Infinity) {
  let best;
  for (const item of items) {
    const value = measure(item);
    if (value < limit) [best, limit] = [item, value];
  }
  return best;
}

/** `end`, moved so that the line from `start` runs with or across `angle`, if it nearly does already. */
export function squared(start, end, angle) {
  const NEARLY = (6 * Math.PI) / 180;
  const drawn = direction([start, end]);
  const square = angle + (Math.round((drawn - angle) / (Math.PI / 2)) * Math.PI) / 2;
  const isNear = Math.abs(drawn - square) < NEARLY;
  return isNear ? along(start, square, distance(start, end) * Math.cos(drawn - square)) : end;
}
