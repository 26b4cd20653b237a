// The program → graph → location tree, one level at a time, each category shown by one of its plans.
import { address, query } from "../address.js";
import { get } from "../api.js";
import { h, masthead } from "../dom.js";
import { card, grid, pager, paging, tally, thumbnail } from "../parts/cards.js";
import { changed, chips, narrowed, searchBox, shortCategory } from "../parts/narrowing.js";
import { empty, soon } from "../states.js";
import { bedrooms, counted } from "../words.js";

const LEVELS = ["program", "graph", "location"];
const ABOUT = [
  "A program is which rooms a dwelling has.",
  "Within a program, a graph is which rooms open into which, and which share a wall.",
  "Within a graph, a location is where each room lies, seen from the living room.",
  "These plans have the same rooms, joined in the same way and lying in the same directions.",
];
// A program states a bedroom count, so the tree holds only plans whose count is trusted.
const TRUSTED = { parameter: "0:", reading: /(; )?at least 0 bedrooms|(; )?(in )?category [^;]*/g };

export async function tree(asked, signal) {
  const path = asked.category?.split("/").slice(0, LEVELS.length) ?? [];
  const wanted = { ...narrowed(asked), bedrooms: asked.bedrooms ?? TRUSTED.parameter, ...paging(asked) };
  const all =
    path.length > 0 && h("a", { class: "button", href: changed("search", asked, {}) }, "Search within it");

  async function level() {
    const isLeaf = path.length === LEVELS.length;
    const found = await get(isLeaf ? "plans" : "categories", wanted, signal);
    const cards = isLeaf
      ? found.plans.map((plan) => card(plan))
      : found.categories.map((each) => branch(each, asked));
    const reading = found.reading.replace(TRUSTED.reading, "").replace(/^; /, "");
    const apart = h("a", { href: address("review") }, "Plans that need review");
    return [
      tally(counted(found.total, LEVELS[path.length] ?? "plan"), reading, all),
      found.total ? grid(cards, isLeaf ? "" : "roomy") : empty("No plan is in this part of the tree."),
      pager("tree", asked, found.total),
      h(
        "p",
        { class: "words" },
        apart,
        " are left out of the tree until they are settled. Where a plan's north is unknown, up in its source stands in for it.",
      ),
    ];
  }

  const steps = path.map((_, depth) => (depth ? nameOf(path.slice(0, depth + 1)) : headlineOf(path[0])));
  const title = steps.join(" · ") || "Categories";
  return [
    title,
    masthead(title, ABOUT[path.length], trail(path, asked)),
    searchBox("tree", asked),
    chips("tree", { ...asked, category: null }),
    await soon(level),
  ];
}

/** Links to a category and to those above it. */
export function trail(path, asked = {}) {
  const step = (depth) => {
    const above = path.slice(0, depth);
    return h(
      "a",
      { href: changed("tree", asked, { category: above.join("/") }) },
      depth ? nameOf(above) : "All programs",
    );
  };
  return (
    path.length > 0 &&
    h("nav", { class: "trail", "aria-label": "Category" }, [0, 1, 2, 3].slice(0, path.length + 1).map(step))
  );
}

const headlineOf = (program) => bedrooms(Number(program.split("-")[1]) || 0);

function nameOf(path) {
  if (path.length === 1) return `Program ${path[0]}`;
  return `${path.length === 2 ? "Graph" : "Location"} ${shortCategory(`/${path.at(-1)}`).slice(1)}`;
}

function branch({ category, level, plans, description, example }, asked) {
  const name = level === "program" ? headlineOf(category) : nameOf(category.split("/"));
  const link = h(
    "a",
    { href: changed("tree", asked, { category }), "data-top": true },
    level === "program" ? thumbnail(example) : overlaid(example, level),
    h("p", { class: "headline" }, h("b", {}, name), h("span", {}, counted(plans, "plan"))),
    h("p", { class: "words" }, description),
  );
  return h("li", { class: "card" }, link);
}

/** A graph is shown by its links, and a location by its quadrants. */
function overlaid({ plan_id, version }, level) {
  const drawing = query({
    id: plan_id,
    v: version,
    thumbnail: true,
    graph: level === "graph",
    quadrants: level === "location",
  });
  return h(
    "div",
    { class: "thumbnail" },
    h("img", { src: `api/drawing?${drawing}`, alt: "", loading: "lazy" }),
  );
}
