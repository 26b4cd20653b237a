// Asking for the true length of a line.
import { controls, h, input, remark } from "../dom.js";

const NUMBER = String.raw`(\d+(?:[.,]\d+)?)`;
const METRIC = new RegExp(`^${NUMBER}(m|cm|mm)?$`);
const IMPERIAL = new RegExp(`^(?:${NUMBER}(?:'|′|’|ft)-?)?(?:${NUMBER}(?:"|″|”|in)?)?$`);
const METRES = { m: 1, cm: 0.01, mm: 0.001, foot: 0.3048, inch: 0.0254 };
const LONGEST_BARE = 100; // m: a larger number with no unit may as well be centimetres as millimetres

/** The metres in `3.6`, `3,6 m`, `3600 mm` or `11'-10"`; 0 if it is no length, or its unit is unclear. */
export function parseLength(words) {
  const text = words
    .toLowerCase()
    .replace(/\s*([^\d\s.,]+)\s*/g, "$1")
    .trim();
  const value = (digits = "0") => Number(digits.replace(",", "."));
  const [, amount, unit] = METRIC.exec(text) ?? [];
  if (/,\d{3}(?!\d)/.test(text)) return 0; // a comma before three digits may part thousands, or decimals
  if (amount) return unit || value(amount) < LONGEST_BARE ? value(amount) * METRES[unit ?? "m"] : 0;
  const [, feet, inches] = IMPERIAL.exec(text) ?? [];
  return value(feet) * METRES.foot + value(inches) * METRES.inch;
}

/** The length that the user gives, in metres; null if they cancel. `now` is how it measures, if it has a scale. */
export function askLength(now) {
  const ADVICE = `Write it like 3.6 m, 3600 mm or 11'10".`;
  const oninput = ({ target }) => target.setCustomValidity(parseLength(target.value) ? "" : ADVICE);
  const length = input("True length", { required: true, autofocus: true, autocomplete: "off", oninput });
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const body = [
    h("h2", { id: "question" }, "How long is this line?"),
    h("div", { class: "consequence" }, length, remark(now && `It now measures ${now}. `, ADVICE)),
    controls(cancel, h("button", { class: "primary", value: "yes" }, "Set the scale")),
  ];
  const dialog = h("dialog", { "aria-labelledby": "question" }, h("form", { method: "dialog" }, body));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? parseLength(length.control.value) : null);
    }),
  );
}
