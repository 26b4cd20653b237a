// What is drawn, from the bottom up: the flats' colours, the source, the reading, and the work in hand.
import { fill, h } from "../dom.js";
import { capitalised, squareMetres } from "../formatting.js";
import { boxRound, doubtsOf, flatName, flatOf, roomsOf } from "./floor.js";
import { boxesMeet, contains, middle } from "./plane.js";
import { svg, through } from "./svg.js";

const ROW = 17; // pixels: a label's height
const SHORT = {
  bedroom: "Bed",
  bathroom: "Bath",
  kitchen: "Kit",
  balcony: "Balc",
  living: "Liv",
  dining: "Din",
  storage: "Sto",
  other: "Oth",
};
const FAR = 24; // pixels a metre, under which the reading's lines are drawn finer
const MARK = 11; // pixels: the radius of a doubt's mark

export class Sheet {
  spaces = svg("g");
  picked = svg("g");
  tints = svg("svg", {}, this.spaces, this.picked);
  lines = h("canvas");
  texts = svg("g", { class: "source-texts" });
  reading = svg("g", { class: "as-read" });
  labels = svg("g", { class: "as-read" });
  work = svg("g", { class: "work" });
  top = svg("svg", {}, this.texts, this.reading, this.work, this.labels);
  element = h("div", { class: "layers", "aria-hidden": "true" }, this.tints, this.lines, this.top);

  /** `hueOf(flat)` gives a flat's colour. */
  constructor(hueOf) {
    this.hueOf = hueOf;
  }

  paintSource(frame, source) {
    this.frame = frame;
    this.element.classList.toggle("far", frame.scale < FAR);
    this.element.dataset.box = frame.box.join(" ");
    for (const layer of [this.tints, this.top]) layer.setAttribute("viewBox", `0 0 ${frame.size.join(" ")}`);
    this.hasText = source.texts.length > 0;
    source.paintLines(this.lines, frame);
    this.written = source.paintTexts(this.texts, frame);
  }

  paintFloor(floor) {
    if (!this.frame) return;
    const spaces = floor.spaces.filter((space) => boxesMeet(boxRound([space]), this.frame.box));
    const shape = (space) => {
      const path = this.outline(space, `space ${space.state} ${space.type === "bedroom" ? "bedroom" : ""}`);
      return this.coloured(path, flatOf(floor, space));
    };
    fill(this.spaces, spaces.map(shape));
    fill(
      this.reading,
      floor.openings.map((opening) => this.line(opening.line, `way ${opening.kind}`)),
    );
    const taken = [];
    const marks = this.marks(floor, taken);
    const names = floor.dwellings.map((flat) => this.flatLabel(floor, flat, taken));
    fill(
      this.labels,
      spaces.map((space) => this.roomLabel(floor, space, taken)),
      names,
      marks,
    );
  }

  /** Show the picked spaces, what the tool would do (its `preview`), and the keyboard's cursor. */
  paintWork(picked, { spaces = [], wall, path, closed, corners = [], words }, cursor) {
    if (!this.frame) return;
    const at = (point, dy = 0) => {
      const [x, y] = this.frame.toPixel(point);
      return { transform: `translate(${x} ${y + dy})` };
    };
    fill(
      this.picked,
      picked.map((space) => this.outline(space, "picked-floor")),
    );
    fill(
      this.work,
      spaces.map((space) => this.outline(space, "pointed-at")),
      picked.map((space) => this.outline(space, "picked")),
      wall && this.line(wall, "pointed-wall"),
      path && this.line(closed ? [...path, path[0]] : path, `sketch ${closed ? "closed" : ""}`),
      corners.map((corner) => svg("circle", { class: "corner", r: 4, ...at(corner) })),
      words && svg("text", { class: "measure", ...at(middle(path.slice(-2)), -12) }, words),
      cursor && svg("path", { class: "cursor", d: "M-14 0h10M4 0h10M0-14v10M0 4v10", ...at(cursor) }),
    );
  }

  outline(space, kind) {
    const rings = space.polygon.map((ring) => `${through(ring.map(this.frame.toPixel))}Z`);
    return svg("path", { class: kind, d: rings.join("") });
  }

  line(points, kind) {
    return svg("path", { class: kind, d: through(points.map(this.frame.toPixel)) });
  }

  coloured(element, flat) {
    if (flat) element.style.setProperty("--hue", this.hueOf(flat));
    return element;
  }

  /** The doubts' numbers. Those at one place stand in a row, above the room's label. */
  marks(floor, taken) {
    const doubts = new Map(doubtsOf(floor).map((doubt) => [doubt.number, doubt]));
    const here = [...doubts.values()].filter((doubt) => doubt.place[2] === floor.storey);
    return here.map(({ place, number }) => {
      let [x, y] = this.frame.toPixel(place);
      const box = () => [x - MARK, y - MARK, x + MARK, y + MARK];
      while (taken.some((other) => boxesMeet(other, box()))) x += MARK / 2;
      taken.push(box());
      const attributes = { class: "doubt-mark", transform: `translate(${x} ${y})` };
      return svg("g", attributes, svg("circle", { r: MARK }), svg("text", {}, String(number)));
    });
  }

  /** A flat's name and count, on its top edge. */
  flatLabel(floor, flat, taken) {
    const rooms = roomsOf(floor, flat);
    const [x0, , x1, y1] = boxRound(rooms);
    const count = flat.bedrooms === 0 ? "studio" : `${flat.bedrooms} bed`;
    const words = `${shortened(flatName(flat))} · ${count}${flat.needs_review ? "?" : ""}`;
    if (widthOf(words) > (x1 - x0) * this.frame.scale * 1.4) return null;
    const [x, y] = this.frame.toPixel([(x0 + x1) / 2, y1]);
    taken.push(labelBox([x, y], words));
    return this.coloured(label([x, y], words, "flat"), flat);
  }

  /** A space's type, if there is room for it. It keeps clear of the source's own text where it can. */
  roomLabel(floor, space, taken) {
    const type = capitalised(space.state === "room" ? space.type : space.state);
    const [x0, y0, x1, y1] = boxRound([space]);
    const { scale, toPixel } = this.frame;
    const fits = (words) => widthOf(words) + 6 < (x1 - x0) * scale && ROW < (y1 - y0) * scale;
    const name = !this.hasText && space.name !== "Room" && shortened(space.name); // a source with text shows the names itself
    const title = !name ? type : name.toLowerCase().includes(type.toLowerCase()) ? name : `${name} · ${type}`;
    const words = [
      space.state === "shared" && space.type !== "other" && `Shared ${space.type}`,
      floor.scaled && scale > 55 && `${title} ${squareMetres(space.area)}`,
      title,
      type,
      space.state === "room" && SHORT[space.type],
    ].find((each) => each && fits(each));
    if (!words) return null;
    const centre = [(x0 + x1) / 2, (y0 + y1) / 2];
    const [x, y] = contains(space.polygon, centre) ? centre : space.at;
    const places = [0, -1, 1, -1.5, 1.5, -2, 2, -3, 3]
      .map((rows) => [x, y + (rows * (ROW + 4)) / scale])
      .filter((point) => contains(space.polygon, point))
      .map(toPixel);
    const clearOf = (boxes) => (pixel) => !boxes.some((box) => boxesMeet(box, labelBox(pixel, words)));
    const free = places.filter(clearOf(taken));
    const place = free.find(clearOf(this.written)) ?? free[0];
    if (place) taken.push(labelBox(place, words));
    return place && label(place, words, space.state === "room" ? space.type : space.state);
  }
}

const shortened = (name) => (name.length > 22 ? `${name.slice(0, 21)}…` : name);

const ruler = Object.assign(h("canvas").getContext("2d"), { font: "11px Arial, sans-serif" }); // as in editor.css
const widthOf = (words) => ruler.measureText(words).width;

function labelBox([x, y], words) {
  const half = widthOf(words) / 2 + 5;
  return [x - half, y - ROW / 2, x + half, y + ROW / 2];
}

function label(pixel, words, kind) {
  const [x, y, right] = labelBox(pixel, words);
  const plate = svg("rect", { x, y, width: right - x, height: ROW, rx: ROW / 2 });
  return svg("g", { class: `label ${kind}` }, plate, svg("text", { x: pixel[0], y: pixel[1] }, words));
}
