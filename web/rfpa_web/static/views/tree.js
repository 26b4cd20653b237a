// The program → graph → location tree, one level at a time, each category shown by one of its plans.
import { address, query } from "../address.js";
import { request } from "../api.js";
import { buttonLink, h, link, masthead, remark } from "../dom.js";
import { grid, PLAN_ORDERS, planGrid, thumbnail } from "../parts/cards.js";
import { listing } from "../parts/listing.js";
import { searchBar, searchParameters, shortCategory } from "../parts/search-bar.js";
import { empty, loadSoon } from "../feedback.js";
import { bedrooms, counted } from "../formatting.js";

const LEVELS = ["program", "graph", "location"];
const ABOUT = [
  "A program is which rooms a dwelling has.",
  "Within a program, a graph is which rooms open into which, and which share a wall.",
  "Within a graph, a location is where each room lies, seen from the living room.",
  "These plans have the same rooms, joined in the same way and lying in the same directions.",
];
// A program states a bedroom count, so the tree holds only plans whose count is trusted.
const TRUSTED = { parameter: "0:", reading: /(; )?at least 0 bedrooms|(; )?(in )?category [^; ]*/g };

export async function tree(params, signal) {
  const path = params.category?.split("/").slice(0, LEVELS.length) ?? [];
  const wanted = {
    ...searchParameters(params),
    bedrooms: params.bedrooms ?? TRUSTED.parameter,
    thumbnails: true,
  };
  const all = path.length > 0 && buttonLink(within("search", params, params.category), "Search within it");
  const isLeaf = path.length === LEVELS.length;
  const branches = ({ categories }) => categories.map((each) => branch(each, params));

  async function level() {
    const listed = await listing(params, {
      ask: (more) => request(isLeaf ? "plans" : "categories", { ...wanted, ...more }, { signal }),
      noun: LEVELS[path.length] ?? "plan",
      none: empty("No plan is in this part of the tree."),
      orders: isLeaf ? PLAN_ORDERS : { plans: "Plans", category: "Category" },
      show: (found) => (isLeaf ? planGrid(found.plans) : grid(branches(found), "roomy")),
      plans: isLeaf,
      reworded: (reading) => reading.replace(TRUSTED.reading, "").replace(/^; /, ""),
      buttons: all,
    });
    const apart = link(address("review"), "Plans that need review");
    const why =
      " are left out of the tree until they are settled. Where a plan's north is unknown, up in its source stands in for it.";
    return [listed, remark(apart, why)];
  }

  const steps = path.map((_, depth) => (depth ? nameOf(path.slice(0, depth + 1)) : headlineOf(path[0])));
  const title = steps.join(" · ") || "Categories";
  return [
    title,
    masthead(title, ABOUT[path.length], breadcrumbs(path, params)),
    await Promise.all([searchBar({ ...params, category: null }, signal), loadSoon(level)]),
  ];
}

/** Links to a category and to those above it. */
export function breadcrumbs(path, params = {}) {
  const step = (depth) => {
    const above = path.slice(0, depth);
    return link(within("tree", params, above.join("/")), depth ? nameOf(above) : "All programs");
  };
  return (
    path.length > 0 &&
    h("nav", { class: "trail", "aria-label": "Category" }, [0, 1, 2, 3].slice(0, path.length + 1).map(step))
  );
}

/** The same search within a category. Each level is a list of its own, with its own pages and order. */
const within = (view, params, category) => address(view, { ...params, page: null, order: null, category });

const headlineOf = (program) => bedrooms(Number(program.split("-")[1]) || 0);

function nameOf(path) {
  if (path.length === 1) return `Program ${path[0]}`;
  return `${path.length === 2 ? "Graph" : "Location"} ${shortCategory(`/${path.at(-1)}`).slice(1)}`;
}

function branch({ category, level, plans, description, example }, params) {
  const name = level === "program" ? headlineOf(category) : nameOf(category.split("/"));
  const content = h(
    "a",
    { href: within("tree", params, category), "data-top": true },
    level === "program" ? thumbnail(example) : overlayThumbnail(example, level),
    h("p", { class: "headline" }, h("b", {}, name), h("span", {}, counted(plans, "plan"))),
    remark(description),
  );
  return h("li", { class: "card" }, content);
}

/** A graph is shown by its links, and a location by its quadrants. */
function overlayThumbnail({ plan_id, version }, level) {
  const overlays = { graph: level === "graph", quadrants: level === "location" };
  const src = `api/drawing?${query({ id: plan_id, v: version, thumbnail: true, ...overlays })}`;
  return h("div", { class: "thumbnail" }, h("img", { src, alt: "", loading: "lazy" }));
}
