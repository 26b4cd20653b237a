// Saving plans, or a list, as a file.
import { me, request, throwNoAnswer } from "../api.js";
import { h } from "../dom.js";
import { form } from "../feedback.js";

const KEPT_FOR = 60_000; // ms, for the browser to take the file

/** The form that saves some plans, given as `{id: [...]}`. */
export const download = (plans) =>
  exportForm((more) => request("export", { ...plans, ...more }), { plans: true });

/**
 * The form that saves what `ask` gives: its `plans` in any format, its rows as a `table`, or either.
 * The file is fetched first, so that a refusal is shown and not saved.
 */
export function exportForm(ask, { plans = false, table = false }) {
  async function save(values) {
    const [suffix, parameter = "format"] = values.get("format").split(" ");
    const response = await ask({ [parameter]: suffix });
    const href = URL.createObjectURL(await response.blob().catch(throwNoAnswer));
    const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_FOR);
  }
  const planOption = (suffix) => h("option", { value: suffix, selected: suffix === "xlsx" }, `.${suffix}`);
  const tableOption = (suffix) => h("option", { value: `${suffix} table` }, plans && "List ", `.${suffix}`);
  const menu = h(
    "select",
    { name: "format", "aria-label": "Format" },
    plans && h("optgroup", { label: "Plans, with their rooms" }, me.export_formats.map(planOption)),
    table && h("optgroup", { label: "The whole list" }, ["xlsx", "csv"].map(tableOption)),
  );
  return form({ class: "joined" }, save, menu, h("button", {}, "Export"));
}
