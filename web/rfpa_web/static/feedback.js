// Feedback to the user: loading, empty and failed states, busy forms, confirmations and announcements.
import { addressWith, presentParameters, refresh } from "./address.js";
import { buttonLink, fill, h } from "./dom.js";

const LOADING_DELAY = 500; // ms for which the last view stays up, so that a quick answer brings no flicker
const ANNOUNCED_FOR = 6000;
const UNDO_OFFERED_FOR = 20_000;
const KEPT_BOXES = "select[name], input[name]:not([type=file], [type=checkbox], [type=radio])";
const drafts = new Map(); // what is typed and not yet saved, by the name of its box
let clearTimer;

/** An element that fills once `load` ends. A failure is shown in it, and leaves the rest of the view alone. */
export const loadLater = (load, placeholder) => region(load, { placeholder })[0];

/** The same for a view's main part: it waits a moment for `load`, so that a quick one shows no placeholder. */
export async function loadSoon(load) {
  const [element, loaded] = region(load, { retry: refresh });
  await Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, LOADING_DELAY))]);
  return element;
}

export const empty = (words, ...advice) =>
  h("div", { class: "empty" }, h("p", {}, words), h("p", {}, advice));

/** An error's message, with a button to sign in or try again where that may help. */
export function failure(error, retry) {
  if (error.status === undefined) reportError(error);
  const signedOut = error.status === 401;
  const mayRetry = retry && (!error.status || error.status >= 500);
  return h(
    "div",
    { class: "failure", role: "alert" },
    h("p", {}, signedOut ? "You are signed out." : error.message),
    error.refusal && refusal(error.refusal),
    signedOut && h("button", { type: "button", onclick: () => location.reload() }, "Sign in"),
    mayRetry && h("button", { type: "button", onclick: () => retry() }, "Try again"),
  );
}

/** A refused phrase with the words at fault marked, and a link for each nearest thing that can be asked. */
function refusal({ phrase, start, end, nearest }) {
  const part = (from, to) => [...phrase].slice(from, to).join(""); // the server counts whole characters
  const isInBox = presentParameters().q?.startsWith(phrase);
  const offers = isInBox && nearest.map((q) => buttonLink(addressWith({ q }), `Ask “${q}”`));
  const marked = end > start && h("q", {}, part(0, start), h("mark", {}, part(start, end)), part(end));
  return h("div", { class: "refusal" }, marked, offers);
}

/** A button that does one piece of work at a time. */
export function action(label, work, attributes) {
  const onclick = ({ currentTarget }) => attempt(currentTarget, work);
  return h("button", { type: "button", ...attributes, onclick }, label);
}

/**
 * A form that hands its values to `work`. If that fails, all that was typed stays. What is typed also outlasts a
 * `refresh`, so that saving one form does not empty another.
 */
export function form(attributes, work, ...children) {
  const boxes = () => [...element.elements].filter((box) => box.matches(KEPT_BOXES));
  const oninput = ({ target }) => target.matches(KEPT_BOXES) && drafts.set(target.name, target.value);
  function onsubmit(event) {
    event.preventDefault();
    attempt(element, async () => {
      const sent = boxes().filter((box) => drafts.delete(box.name));
      try {
        await work(new FormData(element, event.submitter));
      } catch (error) {
        for (const target of sent) oninput({ target });
        throw error;
      }
    });
  }
  const element = h("form", { ...attributes, oninput, onsubmit }, children);
  for (const box of boxes()) if (drafts.has(box.name)) type(box, drafts.get(box.name));
  return element;
}

/** Put a value in a box, as though the user had typed it. */
export function type(box, value) {
  box.value = value;
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export const forgetDrafts = () => drafts.clear();

/** Whether the user agrees. Enter and Escape both mean no, until the focus is moved. */
export function confirmed(question, consequence, yes) {
  const cancel = h("button", { autofocus: true }, "Cancel");
  const agree = h("button", { class: "danger", value: "yes" }, yes);
  const body = [
    h("h2", { id: "question" }, question),
    h("div", { class: "consequence" }, consequence),
    h("div", { class: "controls" }, cancel, agree),
  ];
  const dialog = h("dialog", { "aria-labelledby": "question" }, h("form", { method: "dialog" }, body));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}

/** Say what was done, on the screen and to a screen reader. With `undo`, a button beside the words calls that. */
export function announce(words, { undo } = {}) {
  const button = undo && action("Undo", undo, { class: "plain", "aria-label": "Undo that" });
  const said = fill(document.querySelector("#said"), words, button);
  const clear = () =>
    said.matches(":hover, :focus-within") ? (clearTimer = setTimeout(clear, ANNOUNCED_FOR)) : fill(said);
  clearTimeout(clearTimer);
  clearTimer = setTimeout(clear, undo ? UNDO_OFFERED_FOR : ANNOUNCED_FOR);
}

function region(load, { placeholder = h("p", { class: "loading" }, "Loading…"), retry }) {
  const element = h("div");
  async function start() {
    fill(element, placeholder).setAttribute("aria-busy", "true");
    const nodes = await load().catch((error) => failure(error, retry ?? start));
    fill(element, nodes).removeAttribute("aria-busy");
  }
  return [element, start()];
}

async function attempt(control, work) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  if (control.nextElementSibling?.matches(".failure")) control.nextElementSibling.remove();
  try {
    await work();
  } catch (error) {
    control.after(failure(error));
    control.nextElementSibling.scrollIntoView({ block: "nearest" });
  }
  control.removeAttribute("aria-busy");
}
