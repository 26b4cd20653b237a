// Pointing at the drawing. A mouse, a finger and the keyboard's cursor all give the same few gestures.
import { along, direction, distance, least } from "./plane.js";

const SLIP = { mouse: 4, pen: 6, touch: 10 }; // pixels that a click may move before it is a drag
const REACH = { mouse: 7, pen: 9, touch: 14, keys: 5 }; // pixels within which a wall or corner is hit
const DOUBLE_CLICK = 400; // ms
const [STEP, FINE_STEP] = [24, 3]; // pixels that an arrow key moves the cursor, without and with Shift
const ARROWS = { ArrowRight: 0, ArrowUp: Math.PI / 2, ArrowLeft: Math.PI, ArrowDown: -Math.PI / 2 };

/**
 * `listener` has `hover(aim)`, `click(aim)`, `drag(from, to)`, `drop(from, to)` and `leave()`. An aim has a `point`,
 * a `reach` in metres, and `double` or `keys` where it is a double click or the keyboard's. The listener says by
 * `takesDrag(event)` whether a drag is its own or pans, and by `stops()` where the arrow keys jump to, if anywhere.
 */
export function listenForPointing(surface, viewport, listener, signal) {
  const on = (target, name, handle) => target.addEventListener(name, handle, { capture: true, signal });
  const aimAt = (point, device) => ({ point, reach: (REACH[device] ?? REACH.mouse) / viewport.scale() });
  let press = null;
  let lastClick = null;
  let cursor = null;

  function aimOf(event) {
    const { left, top } = viewport.element.getBoundingClientRect();
    const pixel = [event.clientX - left, event.clientY - top];
    return { ...aimAt(viewport.toPoint(pixel), event.pointerType), pixel, time: event.timeStamp };
  }

  function release() {
    press = null;
    viewport.allowPanning(true);
  }

  function cancel() {
    release();
    listener.leave();
  }

  on(surface, "pointerdown", (event) => {
    if (!event.isPrimary) return cancel(); // a second finger pinches
    if (event.button !== 0) return;
    press = {
      from: aimOf(event),
      own: listener.takesDrag(event),
      slip: SLIP[event.pointerType] ?? SLIP.mouse,
    };
    viewport.allowPanning(!press.own);
  });
  on(window, "pointermove", (event) => {
    if (!event.isPrimary || !(press || surface.contains(event.target))) return;
    const aim = aimOf(event);
    if (!press) return event.buttons || listener.hover(aim);
    press.moved ||= distance(aim.pixel, press.from.pixel) > press.slip;
    if (press.moved && press.own) listener.drag(press.from, aim);
  });
  on(window, "pointerup", (event) => {
    if (!press || !event.isPrimary) return;
    const [{ from, own, moved, slip }, aim] = [press, aimOf(event)];
    release();
    if (moved) return own && listener.drop(from, aim);
    const double = aim.time - lastClick?.time < DOUBLE_CLICK && distance(aim.pixel, lastClick.pixel) <= slip;
    lastClick = double ? null : aim;
    cursor = from.point;
    listener.click({ ...from, double });
    if (event.pointerType === "touch") listener.leave();
  });
  on(window, "pointercancel", cancel);
  surface.addEventListener("pointerleave", () => press || listener.leave(), { signal });

  /** The keyboard's cursor, which starts in the middle of the window whenever it has been left out of sight. */
  function cursorInSight() {
    const size = viewport.size();
    const inSight = cursor && viewport.toPixel(cursor).every((at, axis) => at >= 0 && at <= size[axis]);
    return inSight ? cursor : viewport.toPoint(size.map((length) => length / 2));
  }

  on(surface, "keydown", (event) => {
    const isArrow = event.key in ARROWS;
    if (
      !(isArrow || event.key === "Enter" || event.key === " ") ||
      event.altKey ||
      event.metaKey ||
      event.ctrlKey
    )
      return;
    event.preventDefault();
    cursor = cursorInSight();
    if (isArrow) {
      const stops = !event.shiftKey && listener.stops();
      const step = (event.shiftKey ? FINE_STEP : STEP) / viewport.scale();
      cursor = stops
        ? (nextStop(stops, cursor, ARROWS[event.key]) ?? cursor)
        : along(cursor, ARROWS[event.key], step);
      viewport.keepInSight(cursor);
    }
    const aim = { ...aimAt(cursor, "keys"), keys: true };
    if (!isArrow) listener.click({ ...aim, double: event.shiftKey });
    listener.hover(aim);
  });
}

/** The nearest point in a direction. One that lies to the side counts as farther. */
function nextStop(points, from, angle) {
  return least(points, (point) => {
    const [ahead, away] = [Math.cos(direction([from, point]) - angle), distance(from, point)];
    return ahead > 0.2 && away > 1e-3 ? away / ahead ** 2 : Infinity;
  });
}
