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
export function picture(svg) {
  const template = document.createElement("template");
  template.innerHTML = svg;
  return template.content.firstElementChild;
}

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export const tick = (label, attributes) =>
  h("label", { class: "tick" }, h("input", { type: "checkbox", ...attributes }), label);

/** A drop-down list of [value, label] pairs. */
export const choice = (attributes, options, chosen) =>
  h(
    "select",
    attributes,
    options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/** A table of rows made with `row`. It scrolls sideways where the screen is too narrow. */
export function table(headings, rows) {
  const head = h(
    "tr",
    {},
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

export const row = (cells, attributes) =>
  h(
    "tr",
    attributes,
    cells.map((cell) => h("td", {}, cell)),
  );

/** A list of [term, value] pairs, without those that have no value. */
export function terms(pairs, kind = "terms") {
  const given = pairs.filter(([, value]) => isGiven(value));
  return h(
    "dl",
    { class: kind },
    given.map(([term, value]) => h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );
}

export const masthead = (title, subtitle, ...aside) =>
  h(
    "header",
    { class: "masthead" },
    h("div", {}, h("h1", {}, title), h("p", { class: "subtitle" }, subtitle)),
    aside,
  );

export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);

const isGiven = (value) => value !== false && value !== null && value !== undefined;
