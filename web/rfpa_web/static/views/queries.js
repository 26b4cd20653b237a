// The named queries, and the rows of one.
import { address, addressWith, go, planAddress } from "../address.js";
import { get, request } from "../api.js";
import { buttonLink, h, input, link, masthead, remark } from "../dom.js";
import { grid } from "../parts/cards.js";
import { listing } from "../parts/listing.js";
import { phraseField } from "../parts/phrase-box.js";
import { chips, searchParameters } from "../parts/search-bar.js";
import { buildingAddress } from "./buildings.js";
import { empty, form, loadSoon } from "../feedback.js";
import { capitalised, formatValue, squareMetres } from "../formatting.js";

const PAGE_SIZE = 100;
const titleOf = (name) => capitalised(name.replace(/[_-]/g, " ").replace(/\bwc\b/, "WC"));

export async function queries(params, signal) {
  const { name } = params;
  const named = await get("queries", {}, signal);
  const about = "Questions that are often asked of a library.";
  if (!name) return ["Queries", masthead("Queries", about), grid(named.map(entry), "roomy")];
  const query = named.find((each) => each.name === name);
  const back = link(address("queries"), "All queries");
  if (!query) return ["Not found", empty(`There is no query ${name}.`, back)];
  const cypher = h("details", {}, h("summary", {}, "Its Cypher"), h("pre", { tabindex: 0 }, query.cypher));
  const title = titleOf(name);
  const below = await Promise.all([chips(params, signal), loadSoon(() => answer(query, params, signal))]);
  return [title, masthead(title, query.answers, back), questionForm(query, params), below, cypher];
}

function entry({ name, answers }) {
  const content = link(address("queries", { name }), h("h2", {}, titleOf(name)), remark(answers));
  return h("li", { class: "card" }, content);
}

/** The query's parameters, and the plans to ask it of. The address holds those that differ from their defaults. */
function questionForm(query, params) {
  const given = Object.fromEntries(params.parameter.map((pair) => pair.split("=")));
  const parameters = Object.entries(query.parameters);
  const box = ([name, { means, default: usual }]) =>
    input(capitalised(means), {
      name,
      type: "number",
      min: 0,
      step: "any",
      required: true,
      value: given[name] ?? usual,
    });
  function submit(values) {
    const changed = parameters.filter(([name, each]) => Number(values.get(name)) !== each.default);
    const parameter = changed.map(([name]) => `${name}=${Number(values.get(name))}`);
    return go(addressWith({ q: values.get("q"), parameter }));
  }
  const ask = h("button", { class: "primary", id: "ask" }, "Ask");
  return form({ class: "controls card outline" }, submit, parameters.map(box), phraseField(params.q), ask);
}

function answer({ name, words, columns }, params, signal) {
  const { parameter } = params;
  // A phrase asks a query with its defaults.
  const search = {
    ...params,
    name: null,
    order: null,
    page: null,
    condition: [...params.condition, words[0]],
  };
  return listing(params, {
    ask: (more) =>
      request(`queries/${name}`, { ...searchParameters(params), parameter, ...more }, { signal }),
    size: PAGE_SIZE,
    noun: "row",
    none: empty("No plan answers to it."),
    reworded: (reading) => reading.split(" Among: ")[1] ?? "",
    rows: "rows",
    columns: () => columns.map((column) => [titleOf(column), column, (row) => cell(column, row[column])]),
    figures: true,
    buttons: words.length > 0 && !parameter.length && buttonLink(address("search", search), "See them drawn"),
  });
}

function cell(column, value) {
  if (column === "plan_id" || column === "neighbour") return link(planAddress(value), value);
  if (column === "building_id") return link(buildingAddress(value), value);
  if (typeof value !== "number") return formatValue(value);
  if (column.endsWith("share")) return `${(100 * value).toFixed(1)}%`;
  return column.endsWith("area") ? squareMetres(value) : Number(value.toFixed(2));
}
