// The box for a phrase, named `q` in its form. It suggests completions, as a combobox with a list.
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { type } from "../feedback.js";
import { counted } from "../formatting.js";

const TYPING_PAUSE = 120; // ms

/** The box as one field of a larger form, for the plans among which that form looks. */
export function phraseField(phrase) {
  const box = phraseBox(phrase, "Among", "all plans, or such as two-bed");
  return h("div", { class: "field among" }, h("span", { "aria-hidden": "true" }, "Among"), box);
}

export function phraseBox(phrase, label, placeholder) {
  const list = h("ul", {
    id: "completions",
    role: "listbox",
    "aria-label": "Completions",
    tabindex: -1,
    hidden: true,
  });
  const status = h("span", { class: "unseen", "aria-live": "polite" });
  const box = h("input", {
    ...{ type: "search", id: "q", name: "q", value: phrase, placeholder, autocomplete: "off" },
    ...{ role: "combobox", "aria-label": label, "aria-controls": list.id, "aria-autocomplete": "list" },
    ...{ "aria-expanded": "false", oninput, onkeydown, onblur },
  });
  let asking, timer;
  let active = -1; // the place of the marked completion, which Enter takes

  function oninput() {
    cancel();
    mark(-1);
    if (box === document.activeElement && box.value.trim()) timer = setTimeout(suggest, TYPING_PAUSE);
    else offer([]);
  }

  async function suggest() {
    const { signal } = (asking = new AbortController());
    const phrases = await get("completions", { q: box.value }, signal).catch(() => []);
    if (!signal.aborted) offer(phrases.filter((each) => each !== box.value.trim()));
  }

  function offer(phrases) {
    const option = (words, index) =>
      h("li", { id: `completion-${index}`, role: "option", onclick: () => choose(words) }, words);
    fill(list, phrases.map(option)).hidden = !phrases.length;
    box.setAttribute("aria-expanded", !list.hidden);
    fill(status, !list.hidden && counted(phrases.length, "completion"));
    mark(-1);
  }

  function mark(place) {
    const option = list.children[(active = place)];
    for (const each of list.children) each.setAttribute("aria-selected", each === option);
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = list.children.length + 1; // the box itself is one
    if (step && list.hidden) oninput();
    else if (step) mark(((active + 1 + step + places) % places) - 1);
    else if (event.key === "Enter" && active >= 0) choose(list.children[active].textContent);
    else if (event.key === "Escape" && !list.hidden) close();
    else if (event.key === "Enter") return close();
    else return;
    event.preventDefault();
  }

  // Only once the focus has moved on, for a redraw before that would bring it back here.
  function onblur() {
    setTimeout(() => box !== document.activeElement && close());
  }

  function choose(words) {
    type(box, words);
    close();
    box.form.requestSubmit();
  }

  function cancel() {
    clearTimeout(timer);
    asking?.abort();
  }

  function close() {
    cancel();
    offer([]);
  }

  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  return h("div", { class: "phrase" }, box, list, status);
}
