// The panel beside the drawing: what can be done with the picked rooms, and each flat with its count and doubts.
import { planAddress } from "../address.js";
import { h, link, remark } from "../dom.js";
import { bedrooms, capitalised, counted, squareMetres } from "../formatting.js";
import { commandsFor } from "./commands.js";
import { doubtsOf, flatName, roomsOf, spaceName } from "./floor.js";

/** A button whose id lets it keep the focus when the panel is drawn again. */
export function button({ id, label, key, run }, attributes = {}, before = null) {
  const shortcut = key && h("kbd", { "aria-hidden": "true" }, key === "Delete" ? "Del" : key);
  const own = { type: "button", id: `editor-${id}`, "aria-keyshortcuts": key, onclick: () => run() };
  return h("button", { ...own, ...attributes }, before, h("span", {}, label), shortcut);
}

export function pickedSection(editor) {
  const { picked, floor } = editor;
  if (!picked.length) return null;
  const area = floor.scaled && squareMetres(picked.reduce((sum, space) => sum + space.area, 0));
  const title = picked.length === 1 ? spaceName(picked[0]) : counted(picked.length, "room");
  const clear = button({ id: "clear", label: "Clear", run: () => editor.pick([]) }, { class: "plain" });
  const head = h("header", {}, h("h2", {}, title, " ", h("small", {}, area)), clear);
  if (!editor.mayEdit) return h("section", { class: "picked-rooms" }, head);
  const { belonging, types, sharedAs, view } = commandsFor(editor);
  const plain = (command) => button(command, {}, command.flat && dot(editor, command.flat));
  const type = (command) =>
    button(command, { "aria-current": String(command.current) }, h("i", { class: `swatch ${command.type}` }));
  const group = (name, kind, buttons) =>
    buttons.length > 0 &&
    h("div", { role: "group", "aria-label": name }, h("h3", {}, name), h("div", { class: kind }, buttons));
  return h(
    "section",
    { class: "picked-rooms", "aria-label": "Picked rooms" },
    head,
    h("div", { class: "buttons" }, belonging.map(plain)),
    group("Shared as", "buttons", sharedAs.map(plain)),
    group("Type", "buttons types", types.map(type)),
    group("This whole view is", "buttons", view.map(plain)),
  );
}

export function flatsSection(editor) {
  const { floor } = editor;
  const misfits = floor.misfits.map((words) => h("p", { class: "note" }, `${capitalised(words)}.`));
  if (!floor.dwellings.length) {
    const advice = "Choose Add room and click inside each room, or pick spaces and make them a flat.";
    return h(
      "section",
      { class: "no-flats" },
      misfits,
      h("h2", {}, "No dwelling on this floor"),
      editor.mayEdit && remark(advice),
    );
  }
  const doubts = doubtsOf(floor);
  const inDoubt = floor.dwellings.filter((flat) => flat.needs_review);
  const rank = (flat) => Number(flat.plan_id !== editor.plan);
  const cards = floor.dwellings
    .map((flat, index) => [flat, index])
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([flat, index]) =>
      flatCard(
        editor,
        flat,
        index,
        doubts.filter((doubt) => doubt.flat === flat),
      ),
    );
  const tally = inDoubt.length ? `${inDoubt.length} to review` : "none to review";
  const all = {
    id: "accept-all",
    label: `Accept all ${inDoubt.length} counts`,
    run: () => editor.accept(inDoubt),
  };
  return h(
    "section",
    { "aria-label": "Dwellings" },
    misfits,
    h("header", {}, h("h2", {}, counted(cards.length, "dwelling"), " ", h("small", {}, tally))),
    h("ul", { class: "flats" }, cards),
    editor.mayEdit && inDoubt.length > 1 && button(all),
  );
}

function flatCard(editor, flat, index, doubts) {
  const show = () => {
    editor.pick(roomsOf(editor.floor, flat));
    editor.showFlat(flat);
  };
  const name = { id: `flat-${index}`, label: flatName(flat), run: show };
  const facts = [
    counted(flat.bathrooms, "bathroom"),
    flat.balconies > 0 && counted(flat.balconies, "balcony", "balconies"),
    flat.area && squareMetres(flat.area),
    flat.storeys.length > 1 && counted(flat.storeys.length, "storey"),
  ];
  const accept = {
    id: `accept-${index}`,
    label: `Accept ${bedrooms(flat.bedrooms).toLowerCase()}`,
    key: flat === editor.flatToAccept() && "A",
    run: () => editor.accept([flat]),
  };
  const settled = flat.retired ? "Retired" : flat.accepted.length ? "Accepted" : "Trusted";
  const state = flat.needs_review ? "Needs review" : settled;
  return h(
    "li",
    { class: flat.needs_review ? "in-doubt" : "settled" },
    h(
      "header",
      {},
      button(name, { class: "flat-name", title: "Pick its rooms" }, dot(editor, flat)),
      h("span", { class: "state" }, state),
    ),
    h(
      "p",
      {},
      h("b", {}, link(planAddress(flat.plan_id), bedrooms(flat.bedrooms))),
      h(
        "small",
        {},
        facts.filter(Boolean).map((fact) => h("span", {}, ` · ${fact}`)),
      ),
    ),
    doubts.map((doubt, order) => doubtRow(editor, doubt, `${index}-${order}`)),
    editor.mayEdit && flat.needs_review && button(accept, { class: "accept" }),
  );
}

function doubtRow(editor, { number, text, place, fixes }, id) {
  const show = { id: `doubt-${id}`, label: String(number), run: () => editor.goTo(place) };
  function fix({ label, edits }, order) {
    const [on, off] = [() => editor.showEdits(edits), () => editor.showEdits(null)];
    const pointing = { onpointerenter: on, onfocus: on, onpointerleave: off, onblur: off };
    return button({ id: `fix-${id}-${order}`, label, run: () => editor.apply(edits) }, pointing);
  }
  return h(
    "div",
    { class: "doubt" },
    button(show, { class: "doubt-number", "aria-label": `Show doubt ${number}` }),
    h(
      "p",
      {},
      `${capitalised(text)}.`,
      place[2] !== editor.floor.storey && h("small", {}, ` On storey ${place[2]}.`),
    ),
    editor.mayEdit && fixes.length > 0 && h("div", { class: "buttons" }, fixes.map(fix)),
  );
}

function dot(editor, flat) {
  const element = h("i", { class: "dot" });
  element.style.setProperty("--hue", editor.hueOf(flat));
  return element;
}
