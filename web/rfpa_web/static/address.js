// Addresses, and moving between them. All that a view shows follows from its query string.
import { enterNewStep, returnToStep } from "./scroll.js";

const REPEATED = ["where", "condition", "facet", "parameter"];
let show;

/** The query string of some parameters. Empty ones are left out, and a list is repeated. */
export function query(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return String(new URLSearchParams(pairs.filter(([, value]) => value || value === 0)));
}

/** The parameters of the present address, `view` among them. Those that may be repeated are lists. */
export function presentParameters() {
  const given = new URLSearchParams(location.search);
  const lists = REPEATED.map((name) => [name, given.getAll(name)]);
  return { ...Object.fromEntries(given), ...Object.fromEntries(lists) };
}

/** The address of a view, relative to wherever the library is mounted. */
export function address(view, parameters = {}) {
  const text = query({ view: view !== "search" && view, ...parameters });
  return text ? `./?${text}` : "./";
}

/** The present view with some choices changed, from its first page. */
export function addressWith(changes) {
  const { view, ...parameters } = presentParameters();
  return address(view, { ...parameters, page: null, ...changes });
}

export const planAddress = (id) => address("plan", { id });

/** The revisions of a plan or a retired plan, and those of a file. */
export const historyAddress = (id) => address("history", { id });
export const fileAddress = (id) => address("file", { id });

/** Move to an address. Going back returns to the same height on this page. */
export function go(to, { scroll } = {}) {
  if (new URL(to, location.href).href !== location.href) enterNewStep(to);
  return show({ scroll });
}

/** Change parameters in the address without redrawing the view. Only a `step` can be gone back from. */
export function updateAddress(changes, { step = false } = {}) {
  const to = `./?${query({ ...presentParameters(), ...changes })}`;
  if (step) enterNewStep(to);
  else history.replaceState(history.state, "", to);
}

/** Show the present address afresh, with what is typed in its forms. */
export const refresh = () => show({ scroll: scrollY, isRefresh: true });

/** Have `listener` show the present address, and each one that follows. */
export function onNavigation(listener) {
  show = listener;
  addEventListener("popstate", () => show({ scroll: returnToStep() }));
  show({ scroll: returnToStep() });
}
