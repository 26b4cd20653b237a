// The height to which each step of the browser's history was scrolled. Back, Forward and a reload return to it.

const USER_EVENTS = ["wheel", "keydown", "pointerdown"];
let step; // the key of the step whose view is on the screen
let holding = null; // while a view is still growing to the height that it is to be scrolled to

history.scrollRestoration = "manual";
addEventListener("pagehide", remember);

function remember() {
  if (step && !holding) sessionStorage.setItem(step, scrollY);
  holding?.abort();
}

const newKey = () => `scroll ${Math.random()}`;

export function enterNewStep(address) {
  remember();
  history.pushState({ step: (step = newKey()) }, "", address);
}

/** Call it when the browser has moved to a step. Gives the height at which that was left. */
export function returnToStep() {
  remember();
  step = history.state?.step ?? newKey();
  history.replaceState({ step }, "");
  hold();
  return Number(sessionStorage.getItem(step));
}

/** Scroll to a height, and again as each part of the view loads, unless the user takes over. */
export function scrollWhileLoading(view, height) {
  const own = hold();
  function scroll() {
    scrollTo(0, height);
    if (!height || !view.querySelector("[aria-busy]")) own.abort();
  }
  const parts = new MutationObserver(scroll);
  parts.observe(view, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
  own.signal.addEventListener("abort", () => parts.disconnect());
  for (const kind of USER_EVENTS) addEventListener(kind, () => own.abort(), { signal: own.signal });
  scroll();
}

function hold() {
  holding?.abort();
  holding = new AbortController();
  holding.signal.addEventListener("abort", () => (holding = null));
  return holding;
}
