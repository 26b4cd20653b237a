// Making SVG elements, and the editor's icons. As in dom.js, a string is always text.
import { fill } from "../dom.js";

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

/** The `d` of a path through some pixels. */
export const through = (pixels) => `M${pixels.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

const ICONS = {
  pick: "M5 3l11 7-5 1.5L8.5 17z",
  box: "M3 6V3h3M8.5 3h3M14 3h3v3M17 8.5v3M17 14v3h-3M11.5 17h-3M6 17H3v-3M3 11.5v-3",
  door: "M1.5 16H5V5a11 11 0 0 1 11 11h2.5",
  divide: "M3 5h14v10H3zM10 1.5v3m0 2v2.5m0 2v2.5m0 2v3",
  add: "M3 3h14v14H3zM10 7v6M7 10h6",
  trace: "M4 16V4h7v5h5v7zM2.8 2.8h2.4v2.4H2.8zM14.8 14.8h2.4v2.4h-2.4z",
  scale: "M2 7h16v6H2zM6 7v3M10 7v3M14 7v3",
  undo: "M7 4L3 8l4 4M3 8h9a4.5 4.5 0 0 1 0 9H9",
  redo: "M13 4l4 4-4 4M17 8H8a4.5 4.5 0 0 0 0 9h3",
  closer: "M10 4v12M4 10h12",
  farther: "M4 10h12",
  whole: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4",
  source: "M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zM12 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
