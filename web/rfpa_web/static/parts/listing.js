// Every list: how long it is, its order, its pages and its export. The address holds `order` and `page`, and the
// server sorts and exports the whole list.
import { addressWith, go } from "../address.js";
import { throwNoAnswer } from "../api.js";
import { controls, dropdown, fill, h, link, row, table } from "../dom.js";
import { counted, number } from "../formatting.js";
import { exportForm } from "./download.js";
import { notes, readAs } from "./reading.js";

const PAGE_SIZE = 48;

/**
 * One page of a list, under its count and controls.
 *
 * - `ask(more)` gives the API's response, with the parameters `more` added to the list's own.
 * - `noun` is what is counted, unless `count(total)` gives other words. `none` is shown for an empty list, and may
 *   be a function of the answer.
 * - For cards, `show(answer)` draws them, and `orders` has a label for each column that they can be sorted by.
 * - For a table, `columns(answer)` gives a [heading, column or null, cell(row)] each, and `rows` names the rows in
 *   the answer. `figures` keeps it a table on a phone.
 * - `usual` names the order that the list has by itself. `plans` offers the formats of plans for export, and
 *   `exporter` stands in for that form. `buttons` go before the others. `reworded` changes the words of "Read as".
 */
export async function listing(params, list) {
  const { ask, size = PAGE_SIZE, usual = "In the usual order" } = list;
  const { order } = params;
  const response = await ask({ order, limit: size, offset: (pageOf(params) - 1) * size });
  const body = await response.json().catch(throwNoAnswer);
  const found = Array.isArray(body)
    ? { rows: body, total: Number(response.headers.get("Rfpa-Total")) }
    : body;
  const columns = list.columns?.(found).filter(Boolean);
  const sortable = columns?.filter(([, key]) => key).map(([heading, key]) => [key, heading]);
  const buttons = found.total > 0 && [
    orderMenu(sortable ?? Object.entries(list.orders), order, usual),
    list.exporter ?? exportForm((more) => ask({ order, ...more }), { plans: list.plans, table: true }),
  ];
  const count = h(
    "p",
    { role: "status" },
    h("b", {}, list.count?.(found.total) || counted(found.total, list.noun)),
    " ",
    readAs(found, list.reworded),
  );
  const rows = () =>
    columns ? sortedTable(columns, found[list.rows ?? "rows"], order, list.figures) : list.show(found);
  return [
    h("div", { class: "tally" }, count, controls(list.buttons, buttons)),
    notes(found, params.project),
    found.total ? rows() : typeof list.none === "function" ? list.none(found) : list.none,
    pager(pageOf(params), Math.ceil(found.total / size)),
  ];
}

/** Links to the page before and the page after. `changes` are made to the address too. */
export function pager(page, pages, changes = {}) {
  const last = Math.max(1, pages);
  const pageAddress = (to) => addressWith({ ...changes, page: to > 1 && to });
  const pageLink = (to, label) => h("a", { class: "button", href: pageAddress(to), "data-top": true }, label);
  if (last === 1 && page === 1) return null;
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    page > 1 && pageLink(Math.min(page - 1, last), "Previous"),
    h("span", {}, page > last ? "This is past the last page." : `Page ${number(page)} of ${number(last)}`),
    page < last && pageLink(page + 1, "Next"),
  );
}

export const pageOf = (params) => Math.max(1, parseInt(params.page) || 1);

function orderMenu(orders, chosen, usual) {
  const options = orders.flatMap(([key, label]) => [
    [key, `${label}, rising`],
    [`-${key}`, `${label}, falling`],
  ]);
  if (chosen && !options.some(([key]) => key === chosen)) options.push([chosen, `By ${chosen}`]);
  const onchange = ({ target }) => go(addressWith({ order: target.value }));
  return dropdown({ id: "order", "aria-label": "Order", onchange }, [["", usual], ...options], chosen);
}

/** A table in which a heading sorts by its column, and the second time the other way. */
function sortedTable(columns, rows, order, figures) {
  const headings = columns.map(([heading]) => heading);
  const drawn = rows.map((values) => row(columns.map(([, , cell]) => cell(values))));
  const element = table(headings, drawn, { figures });
  for (const cell of element.querySelectorAll("thead th")) {
    const [heading, key] = columns[cell.cellIndex];
    if (!key) continue;
    fill(cell, link(addressWith({ order: order === key ? `-${key}` : key }), heading));
    if (order === key) cell.setAttribute("aria-sort", "ascending");
    if (order === `-${key}`) cell.setAttribute("aria-sort", "descending");
  }
  return element;
}
