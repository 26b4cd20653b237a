// The named queries, and the rows of one.
import { address, planAddress } from "../address.js";
import { get } from "../api.js";
import { buttonLink, h, link, masthead, remark, row, table } from "../dom.js";
import { grid } from "../parts/cards.js";
import { notes } from "../parts/reading.js";
import { buildingAddress } from "./buildings.js";
import { empty, loadSoon } from "../feedback.js";
import { capitalised, counted, formatValue, squareMetres } from "../formatting.js";

const MOST_ROWS = 500;
const titleOf = (name) => capitalised(name.replace(/[_-]/g, " ").replace(/\bwc\b/, "WC"));

export async function queries({ name }, signal) {
  const named = await get("queries", {}, signal);
  const about = "Questions that are often asked of a library.";
  if (!name) return ["Queries", masthead("Queries", about), grid(named.map(entry), "roomy")];
  const query = named.find((each) => each.name === name);
  const back = link(address("queries"), "All queries");
  if (!query) return ["Not found", empty(`There is no query ${name}.`, back)];
  const cypher = h("details", {}, h("summary", {}, "Its Cypher"), h("pre", { tabindex: 0 }, query.cypher));
  const title = titleOf(name);
  return [title, masthead(title, query.answers, back), await loadSoon(() => answer(query, signal)), cypher];
}

function entry({ name, answers }) {
  const content = link(address("queries", { name }), h("h2", {}, titleOf(name)), remark(answers));
  return h("li", { class: "card" }, content);
}

async function answer({ name, words }, signal) {
  const found = await get(`queries/${name}`, { limit: MOST_ROWS }, signal);
  const count = counted(found.rows.length, "row");
  const drawn = words.length > 0 && buttonLink(address("search", { q: words[0] }), "See them drawn");
  const columns = Object.keys(found.rows[0] ?? {});
  const rows = found.rows.map((values) => row(columns.map((column) => cell(column, values[column]))));
  return [
    h("div", { class: "tally" }, h("b", {}, found.truncated ? `The first ${count}` : count), drawn),
    notes(found),
    rows.length ? table(columns.map(titleOf), rows, { figures: true }) : empty("No plan answers to it."),
  ];
}

function cell(column, value) {
  if (column === "plan_id" || column === "neighbour") return link(planAddress(value), value);
  if (column === "building_id") return link(buildingAddress(value), value);
  if (typeof value !== "number") return formatValue(value);
  if (column.endsWith("share")) return `${(100 * value).toFixed(1)}%`;
  return column.endsWith("area") ? squareMetres(value) : Number(value.toFixed(2));
}
