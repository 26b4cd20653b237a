// Shows the view that the address names, and follows links without loading the page again.
import { address, go, onNavigation, presentParameters, refresh } from "./address.js";
import { get, isEditor, me, post } from "./api.js";
import { fill, h, link } from "./dom.js";
import { showFirstChoice } from "./parts/compare-button.js";
import { action, empty, failure, forgetDrafts } from "./feedback.js";
import { keepFocus } from "./focus.js";
import { scrollWhileLoading } from "./scroll.js";
import { building, buildings } from "./views/buildings.js";
import { floor } from "./editor/view.js";
import { changes, retired } from "./views/changes.js";
import { check } from "./views/check.js";
import { compare } from "./views/compare.js";
import { fit } from "./views/fit.js";
import { fileHistory, planHistory } from "./views/history.js";
import { copies, similar } from "./views/similar.js";
import { plan } from "./views/plan.js";
import { queries } from "./views/queries.js";
import { review } from "./views/review.js";
import { search, types } from "./views/search.js";
import { tree } from "./views/tree.js";
import { upload } from "./views/upload.js";

// A view takes the address's parameters, and a signal that the user has moved on. It gives [title, ...nodes].
const VIEWS = new Map([
  ...Object.entries({ search, tree, types, fit, queries, review, upload, plan, similar, copies, compare }),
  ...Object.entries({ buildings, building, check }),
  ...Object.entries({ changes, retired, history: planHistory, file: fileHistory, floor }),
]);
const TABS = {
  search: "Search",
  tree: "Categories",
  types: "Types",
  buildings: "Buildings",
  fit: "Fit",
  check: "Check",
  queries: "Queries",
  review: "Review",
  changes: "Changes",
  upload: "Upload",
};

const main = document.querySelector("main");
let currentView = new AbortController();
let shown = null;
let headerFor = null;
const otherTabs = new BroadcastChannel("session");

async function show({ scroll, isRefresh } = {}) {
  if (!isRefresh) forgetDrafts();
  currentView.abort();
  const { signal } = (currentView = new AbortController());
  const { view = "search", ...params } = presentParameters();
  main.setAttribute("aria-busy", "true");
  const [title, ...nodes] = await content(view, params, signal);
  if (signal.aborted) return;
  document.title = `${title} · Plan library`;
  main.replaceChildren(h("div", { class: `view ${VIEWS.has(view) ? view : ""}-view` }, nodes));
  main.removeAttribute("aria-busy");
  showHeader(view === "retired" ? "changes" : view);
  showFirstChoice();
  const place = `${view} ${params.id}`;
  if (scroll !== undefined || place !== shown) scrollWhileLoading(main, scroll ?? 0);
  if (shown && !isRefresh && (place !== shown || scroll === 0)) main.focus({ preventScroll: true });
  shown = place;
}

async function content(view, params, signal) {
  try {
    await identify();
    if (VIEWS.has(view)) return await VIEWS.get(view)(params, signal);
    return ["Not found", empty("There is no such page.", link("./", "Search the library"))];
  } catch (error) {
    return ["Not shown", failure(error, refresh)];
  }
}

/** Ask who is signed in now, for all tabs share one session. Gives whether that has changed. */
async function identify() {
  const before = JSON.stringify(me);
  try {
    Object.assign(me, await get("me"));
  } catch (error) {
    if (error.status === 401) for (const key of Object.keys(me)) delete me[key];
    throw error;
  }
  return JSON.stringify(me) !== before;
}

/** Show the view afresh if someone has signed in or out elsewhere. Otherwise all that is typed stays. */
async function followSession() {
  const wasSignedIn = Boolean(me.role);
  if (await identify().catch(() => wasSignedIn && !me.role)) refresh();
}

function showHeader(view) {
  const nav = document.querySelector("#top nav");
  if (JSON.stringify(me) !== headerFor) {
    headerFor = JSON.stringify(me);
    const tabs = Object.entries(TABS).filter(([name]) => me.role && (name !== "upload" || isEditor()));
    const tab = ([name, label]) => h("a", { href: address(name), "data-view": name }, label);
    fill(nav, tabs.map(tab));
    const user = me.role && h("span", {}, me.name, h("small", {}, ` ${me.role}`));
    fill(
      document.querySelector("#account"),
      user,
      me.can_sign_out && action("Sign out", leave, { class: "plain" }),
    );
  }
  for (const tab of nav.children) tab.setAttribute("aria-current", tab.dataset.view === view && "page");
}

async function leave() {
  await post("../sign-out");
  otherTabs.postMessage("signed out");
  sessionStorage.clear();
  location.assign("sign-in");
}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]");
  const elsewhere = event.button || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
  if (!anchor || elsewhere || anchor.download || anchor.pathname !== location.pathname) return;
  event.preventDefault();
  go(anchor.href, { scroll: "top" in anchor.dataset ? 0 : undefined });
});
const skipToContent = () => (main.querySelector(".grid a") ?? main).focus();
document.querySelector("#skip").addEventListener("click", skipToContent);
otherTabs.addEventListener("message", followSession);
addEventListener("focus", followSession);
keepFocus();
onNavigation(show);
