// Plans, or flat types, that a phrase and filters describe.
import { address, go } from "../address.js";
import { get, isEditor } from "../api.js";
import { choice, h, masthead, tick } from "../dom.js";
import { card, grid, leftOut, pager, paging, tally } from "../parts/cards.js";
import { download } from "../parts/download.js";
import { facets } from "../parts/facets.js";
import { changed, chips, narrowed, searchBox } from "../parts/narrowing.js";
import { empty, soon } from "../states.js";
import { counted } from "../words.js";

const ORDERS = [
  ["", "By name"],
  ["area", "By area"],
  ["bedrooms", "By bedrooms"],
];

export async function search(asked, signal) {
  const wanted = { ...narrowed(asked), one_per_type: asked.one_per_type };
  const change = (changes) => go(changed("search", asked, changes));
  let counting;
  const shown = new Promise((resolve) => (counting = resolve));

  async function results() {
    const found = await get("plans", { ...wanted, ...paging(asked), order: asked.order }, signal).catch(
      (error) => {
        counting(false);
        throw error;
      },
    );
    requestAnimationFrame(() => setTimeout(counting, 0, true));
    const order = {
      id: "order",
      "aria-label": "Order",
      onchange: ({ target }) => change({ order: target.value }),
    };
    const once = {
      id: "once",
      checked: Boolean(asked.one_per_type),
      onchange: ({ target }) => change({ one_per_type: target.checked }),
    };
    const controls = found.total > 0 && [
      tick("One plan a type", once),
      choice(order, ORDERS, asked.order),
      download(wanted),
    ];
    return [
      tally(counted(found.total, "plan"), found.reading, controls),
      leftOut(found, asked.project),
      found.total ? grid(found.plans.map((plan) => card(plan))) : nothing(found),
      pager("search", asked, found.total),
    ];
  }

  const found = await soon(results);
  return [
    asked.q || "Search",
    h("h1", { class: "unseen" }, "Search"),
    searchBox("search", asked),
    h(
      "div",
      { class: "beside" },
      facets("search", asked, shown, signal),
      h("div", {}, chips("search", asked), found),
    ),
  ];
}

export async function types(asked, signal) {
  async function results() {
    const found = await get("types", { ...narrowed(asked), ...paging(asked) }, signal);
    const used = (plan) =>
      h(
        "a",
        { class: "more", href: address("copies", { id: plan.plan_id }) },
        counted(plan.instances, "instance"),
      );
    return [
      tally(
        counted(found.total, "type"),
        found.reading,
        found.total > 0 && download({ ...narrowed(asked), one_per_type: true }),
      ),
      leftOut(found, asked.project),
      found.total ? grid(found.plans.map((plan) => card(plan, used(plan)))) : nothing(found),
      pager("types", asked, found.total),
    ];
  }
  const about = "Each flat once, however often it is repeated, turned or mirrored. The most used come first.";
  return [
    "Types",
    masthead("Types", about),
    searchBox("types", asked),
    chips("types", asked),
    await soon(results),
  ];
}

function nothing({ reading }) {
  if (reading !== "all plans") return empty("No plan matches.", "Try fewer words, or take off a filter.");
  const advice = isEditor()
    ? h("a", { href: address("upload") }, "Upload the first plans")
    : "An editor can upload some.";
  return empty("There are no plans here yet.", advice);
}
