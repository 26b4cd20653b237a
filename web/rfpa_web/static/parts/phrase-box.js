// The box for a phrase, named `q` in its form.
import { h } from "../dom.js";

/** The box as one field of a larger form, for the plans among which that form looks. */
export function phraseField(phrase) {
  const box = phraseBox(phrase, "Among", "all plans, or such as two-bed");
  return h("div", { class: "field among" }, h("span", { "aria-hidden": "true" }, "Among"), box);
}

export function phraseBox(phrase, label, placeholder) {
  const box = { type: "search", id: "q", name: "q", value: phrase, placeholder, autocomplete: "off" };
  return h("div", { class: "phrase" }, h("input", { ...box, "aria-label": label }));
}
