// Addresses, and moving between them. All that a view shows follows from its query string.

let show;

/** The query string of some parameters. Empty ones are left out, and a list is repeated. */
export function query(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().map((each) => [name, each]),
  );
  return String(new URLSearchParams(pairs.filter(([, value]) => value || value === 0)));
}

/** The address of a view, relative to wherever the library is mounted. */
export function address(view, parameters = {}) {
  const text = query({ view: view !== "search" && view, ...parameters });
  return text ? `./?${text}` : "./";
}

export const planAddress = (id) => address("plan", { id });

/** The revisions of a plan or a retired plan, and those of a file. */
export const historyAddress = (id) => address("history", { id });
export const fileAddress = (id) => address("file", { id });

/** Move to an address. Going back returns to the same height on this page. */
export function go(to, { scroll } = {}) {
  history.replaceState({ scroll: scrollY }, "");
  if (new URL(to, location.href).href !== location.href) history.pushState(null, "", to);
  return show({ scroll });
}

/** Change parameters in the address without redrawing the view. Only a `step` can be gone back from. */
export function updateAddress(changes, { step = false } = {}) {
  const now = Object.fromEntries(new URLSearchParams(location.search));
  history[step ? "pushState" : "replaceState"](history.state, "", `./?${query({ ...now, ...changes })}`);
}

/** Show the present address afresh, with what is typed in its forms. */
export const refresh = () => show({ scroll: scrollY, isRefresh: true });

export function onNavigation(listener) {
  show = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", (event) => show({ scroll: event.state?.scroll ?? 0 }));
}
