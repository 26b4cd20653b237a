// Making elements. A string is always text here, so nothing that a user wrote can become markup.

/** An element. A function among the attributes is a listener; false, null and undefined are left out everywhere. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** The one place where markup is parsed. Give it only the server's drawings, in which names are escaped, or a constant. */
export function svgElement(svg) {
  const template = document.createElement("template");
  template.innerHTML = svg;
  return template.content.firstElementChild;
}

export const link = (href, ...children) => h("a", { href }, children);

export const buttonLink = (href, label) => h("a", { class: "button", href }, label);

export const controls = (...children) => h("div", { class: "controls" }, children);

/** A line of secondary text. */
export const remark = (...children) => h("p", { class: "words" }, children);

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export const input = (label, attributes) => field(label, h("input", attributes));

export const checkbox = (label, attributes) =>
  h("label", { class: "tick" }, h("input", { type: "checkbox", ...attributes }), label);

/** A drop-down list of [value, label] pairs. */
export function dropdown(attributes, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", attributes, options.map(option));
}

/** A table of rows made with `row`. On a phone each row is stacked, unless it holds `figures`, which scroll sideways. */
export function table(headings, rows, { figures = false } = {}) {
  for (const { cells } of rows) for (const cell of cells) cell.dataset.heading = headings[cell.cellIndex];
  const cells = headings.map((heading) => h("th", { scope: "col" }, heading));
  return h(
    "div",
    { class: figures ? "table" : "table stacked" },
    h("table", {}, h("thead", {}, h("tr", {}, cells)), h("tbody", {}, rows)),
  );
}

export const row = (cells, attributes) => h("tr", attributes, wrapEach("td", cells));

export const list = (items, attributes) => h("ul", attributes, wrapEach("li", items));

/** A list of [term, value] pairs, without those that have no value. */
export function definitionList(pairs, kind = "terms") {
  const given = pairs.filter(([, value]) => isGiven(value));
  const entries = given.map(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]);
  return h("dl", { class: kind }, wrapEach("div", entries));
}

export function masthead(title, subtitle, ...aside) {
  const titles = h("div", {}, h("h1", {}, title), h("p", { class: "subtitle" }, subtitle));
  return h("header", { class: "masthead" }, titles, aside);
}

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);

const wrapEach = (tag, contents) => contents.map((content) => h(tag, {}, content));
const isGiven = (value) => value !== false && value !== null && value !== undefined;
