// The named queries, and the rows of one.
import { address, planAddress } from "../address.js";
import { get } from "../api.js";
import { h, masthead, row, table } from "../dom.js";
import { leftOut, tally } from "../parts/cards.js";
import { empty, soon } from "../states.js";
import { anyValue, capitalised, counted, squareMetres } from "../words.js";

const MOST_ROWS = 500;
const titleOf = (name) => capitalised(name.replace(/[_-]/g, " ").replace(/\bwc\b/, "WC"));

export async function queries({ name }, signal) {
  const named = await get("queries", {}, signal);
  if (!name)
    return [
      "Queries",
      masthead("Queries", "Questions that are often asked of a library."),
      h("ul", { class: "grid roomy" }, named.map(entry)),
    ];
  const query = named.find((each) => each.name === name);
  const back = h("a", { href: address("queries") }, "All queries");
  if (!query) return ["Not found", empty(`There is no query ${name}.`, back)];
  const cypher = h("details", {}, h("summary", {}, "Its Cypher"), h("pre", { tabindex: 0 }, query.cypher));
  return [
    titleOf(name),
    masthead(titleOf(name), query.answers, back),
    await soon(() => answer(query, signal)),
    cypher,
  ];
}

function entry({ name, answers }) {
  const link = h(
    "a",
    { href: address("queries", { name }) },
    h("h2", {}, titleOf(name)),
    h("p", { class: "words" }, answers),
  );
  return h("li", { class: "card" }, link);
}

async function answer({ name, words }, signal) {
  const found = await get(`queries/${name}`, { limit: MOST_ROWS }, signal);
  const count = counted(found.rows.length, "row");
  const drawn =
    words.length > 0 &&
    h("a", { class: "button", href: address("search", { q: words[0] }) }, "See them drawn");
  const columns = Object.keys(found.rows[0] ?? {});
  const rows = found.rows.map((values) => row(columns.map((column) => cell(column, values[column]))));
  return [
    tally(found.truncated ? `The first ${count}` : count, "", drawn),
    leftOut(found),
    rows.length ? table(columns.map(titleOf), rows) : empty("No plan answers to it."),
  ];
}

function cell(column, value) {
  if (column === "plan_id") return h("a", { href: planAddress(value) }, value);
  if (typeof value !== "number") return anyValue(value);
  if (column.endsWith("share")) return `${(100 * value).toFixed(1)}%`;
  return column.endsWith("area") ? squareMetres(value) : Number(value.toFixed(2));
}
