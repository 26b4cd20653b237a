// The source drawing's own lines and text. The lines go on a canvas, since there may be tens of thousands.
import { fill } from "../dom.js";
import { boxOf, boxesMeet, inBox } from "./plane.js";
import { svg } from "./svg.js";

const INK = "#3f434b";
const LEGIBLE = 3.5; // pixels: lower text is left out
const MOST_TEXTS = 1500; // at once; the tallest are kept
const CAPITAL_HEIGHT = 0.72; // of a font's size. A drawing gives the height of its capitals.
const LETTER_WIDTH = 0.55; // of a font's size, on average
const LINES_A_STROKE = 200; // a browser strokes many short paths faster than one long one

/** What `GET /api/floor/lines` gives, ready to be painted and snapped to. */
export class Source {
  constructor({ lines = [], texts = [] } = {}) {
    this.lines = lines.map((numbers) => ({ numbers, box: boxOfLine(numbers) }));
    this.texts = texts.toSorted((a, b) => b[3] - a[3]);
    this.corners = this.lines.length ? cornersOf(this.lines) : [];
  }

  paintLines(canvas, { size, scale, box }) {
    const density = Math.min(devicePixelRatio, 2);
    [canvas.width, canvas.height] = size.map((length) => length * density);
    const pen = canvas.getContext("2d");
    Object.assign(pen, { strokeStyle: INK, lineWidth: density > 1 ? 1 : 0.7 });
    const [left, top, factor] = [box[0], box[3], scale * density];
    let count = 0;
    for (const { numbers, box: own } of this.lines) {
      if (!boxesMeet(own, box) || (own[2] - own[0] + own[3] - own[1]) * factor < 0.7) continue;
      pen.moveTo((numbers[0] - left) * factor, (top - numbers[1]) * factor);
      for (let i = 2; i < numbers.length; i += 2)
        pen.lineTo((numbers[i] - left) * factor, (top - numbers[i + 1]) * factor);
      if (++count % LINES_A_STROKE) continue;
      pen.stroke();
      pen.beginPath();
    }
    pen.stroke();
  }

  /** Gives the box, in pixels, that each text takes up. */
  paintTexts(group, { scale, box, toPixel }) {
    const legible = this.texts.filter(([, x, y, height]) => height * scale >= LEGIBLE && inBox([x, y], box));
    const taken = [];
    const texts = legible.slice(0, MOST_TEXTS).map(([words, x, y, height, angle]) => {
      const [[left, top], size] = [toPixel([x, y]), (height * scale) / CAPITAL_HEIGHT];
      const [half, turn] = [(words.length * size * LETTER_WIDTH) / 2, (angle * Math.PI) / 180];
      const [wide, high] = [Math.cos(turn), Math.sin(turn)].map((share) =>
        Math.max(Math.abs(share) * half, size / 2),
      );
      taken.push([left - wide, top - high, left + wide, top + high]);
      return svg(
        "text",
        { transform: `translate(${left} ${top}) rotate(${-angle})`, "font-size": size },
        words,
      );
    });
    fill(group, texts);
    return taken;
  }

  /** The nearest corner or end of a line, within `reach` metres. */
  cornerNear([x, y], reach) {
    let corner;
    for (const { numbers, box } of this.lines) {
      if (!boxesMeet(box, [x - reach, y - reach, x + reach, y + reach])) continue;
      for (let i = 0; i < numbers.length; i += 2) {
        const away = Math.hypot(numbers[i] - x, numbers[i + 1] - y);
        if (away < reach) [corner, reach] = [numbers.slice(i, i + 2), away];
      }
    }
    return corner;
  }
}

function boxOfLine(numbers) {
  const points = [];
  for (let i = 0; i < numbers.length; i += 2) points.push([numbers[i], numbers[i + 1]]);
  return boxOf(points);
}

/** Two opposite corners of the box round all lines. */
function cornersOf(lines) {
  const box = boxOf(lines.flatMap(({ box }) => [box, box.slice(2)]));
  return [box.slice(0, 2), box.slice(2)];
}
