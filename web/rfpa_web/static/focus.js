// The keyboard's focus outlasts every redraw. When the control that has it goes, the same control in the new
// drawing takes it. Failing that, the part of the page where it stood does, so that Tab goes on from there and a
// second Enter presses nothing. No view needs to do anything for this.

const CONTROLS = "a[href], button, input, select, textarea, summary, [tabindex]";
const PASSING = "dialog, #foot"; // from these, the focus returns to where it was before
const OUT_OF_USE = "[hidden], :disabled, dialog:not([open])";

let last = null; // the control that had the focus, with its ancestors and where each stood among its siblings
let standIn = null; // what holds the focus for a control that is gone, or that has yet to be drawn again

export function keepFocus() {
  addEventListener("focusin", ({ target }) => target !== standIn && remember(target));
  // Safari gives a pressed button no focus.
  addEventListener("pointerdown", ({ target }) => remember(target.closest(`${CONTROLS}, ${PASSING}`)), true);
  const watched = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled", "open"] };
  new MutationObserver(restore).observe(document.body, watched);
}

function remember(control) {
  if (control?.closest?.(PASSING)) return;
  const path = [];
  for (let element = control; element?.parentElement; element = element.parentElement) {
    path.push({ element, index: [...element.parentElement.children].indexOf(element) });
  }
  [last, standIn] = [path.length ? { control, path } : null, null];
}

function restore() {
  const focused = document.activeElement;
  if (!last || (focused !== document.body && focused !== standIn && isInUse(focused))) return;
  const place = placeOf(last.path);
  const control = isInUse(last.control) ? last.control : successorOf(last.control);
  standIn = control ? null : place;
  if (standIn && !standIn.hasAttribute("tabindex")) {
    standIn.tabIndex = -1;
    standIn.addEventListener("blur", () => place.removeAttribute("tabindex"), { once: true });
  }
  (control ?? standIn).focus({ preventScroll: true });
}

/** The innermost element that is no control, and stands where a control or one of its ancestors stood. */
function placeOf(path) {
  const remaining = path.findIndex(({ element }, depth) => depth > 0 && isInUse(element));
  let place = path[remaining].element;
  for (const { element, index } of path.slice(1, remaining).reverse()) {
    const child = place.children[index] ?? place.lastElementChild;
    if (child?.tagName !== element.tagName || !isInUse(child) || !child.checkVisibility()) break;
    place = child;
  }
  return place;
}

/** The control with the same id or label. Of several, such as a button in each row of a table, none is it. */
function successorOf(control) {
  const same = [...document.querySelectorAll(CONTROLS)].filter(
    (each) => labelOf(each) === labelOf(control) && isInUse(each),
  );
  return same.length === 1 ? same[0] : null;
}

const labelOf = (control) =>
  control.id ||
  `${control.tagName} ${control.getAttribute("aria-label") ?? (control.name || control.textContent)}`;

const isInUse = (element) => element.isConnected && !element.closest(OUT_OF_USE);
