// The floor editor: a reading over its source drawing, with the means to mend it.
import { isEditor, me } from "../api.js";
import { fill, h } from "../dom.js";
import { failure } from "../feedback.js";
import { capitalised, counted } from "../formatting.js";
import { roomNameOffer } from "../parts/corrections.js";
import { floorBar, hintBar, toolbar, zoomBar } from "./bars.js";
import { boxRound, flatOf, previewOf, retypedName, roomsOf } from "./floor.js";
import { listenForKeys } from "./keys.js";
import { button, flatsSection, pickedSection } from "./panel.js";
import { boxOf } from "./plane.js";
import { listenForPointing } from "./pointing.js";
import { Session } from "./session.js";
import { Sheet } from "./sheet.js";
import { spareViewsSection } from "./spare-views.js";
import { TOOLS, box } from "./tools.js";
import { createViewport } from "./viewport.js";

const ROUND_A_DOUBT = 6; // m that are shown on each side of it
const ROUND_A_FLAT = 1.5; // m
const HUES = [75, 185, 350, 135, 310, 40, 215, 105, 15, 160, 330]; // of flats in turn; blue is for what is picked

/**
 * An editor on the floor of a plan or building, which lasts until `signal` aborts. Put its `element` in the page.
 * That sends `floorchange` after every stored change, with `floor`, `change`, `summary`, `plans` and `undone`.
 */
export async function floorEditor({ signal, ...place }) {
  const editor = new Editor(signal);
  await editor.start(place, signal);
  return editor;
}

class Editor {
  mayEdit = isEditor();
  picked = []; // spaces, perhaps of several storeys
  plan = null; // the plan_id that is listed first
  onShow = null; // called with each new floor that is drawn
  newType = ""; // of the rooms that are added
  #hues = new Map();
  #aim = null; // where the pointer or the keyboard's cursor is
  #dragFrom = null;
  #shownEdits = null;
  #waiting = 0;
  #spare = {};
  #shown = null; // the floor that was last drawn
  #viewport;
  #sheet = new Sheet((flat) => this.hueOf(flat));
  #parts = {
    toolbar: h("div", { class: "toolbar" }),
    hint: h("div", { class: "hint" }),
    surface: h("div", {
      class: "surface",
      id: "editor-drawing",
      tabindex: 0,
      role: "application",
      "aria-label": "Floor plan. The arrow keys move a cursor, and Enter clicks.",
    }),
    floors: h("div", { class: "floors" }),
    says: h("p", { class: "says", "aria-live": "polite" }),
    outcome: h("div", { class: "outcome", role: "status" }),
    lists: h("div", { class: "lists" }),
  };

  constructor(signal) {
    this.session = new Session(signal);
    const { toolbar, hint, surface, floors, says, outcome, lists } = this.#parts;
    const stage = h(
      "div",
      { class: "stage" },
      surface,
      floors,
      says,
      h("div", { class: "zoom" }, zoomBar(this)),
    );
    const panel = h("aside", {}, outcome, lists);
    // The second click of a double one would land on whichever button has moved there by then.
    panel.addEventListener(
      "click",
      (event) => (event.detail > 1 || this.isBusy) && event.stopPropagation(),
      true,
    );
    this.element = h("div", { class: "floor-editor" }, toolbar, hint, stage, panel);
  }

  async start({ id, storey, plan = id }, signal) {
    const paint = (frame) => {
      this.#sheet.paintSource(frame, this.source);
      this.#sheet.paintFloor(this.floor);
      this.#paintWork();
    };
    [this.#viewport] = await Promise.all([
      createViewport(this.#sheet.element, paint),
      this.session.open(id, storey),
    ]);
    this.#parts.surface.append(this.#viewport.element);
    listenForPointing(this.#parts.surface, this.#viewport, this.#listener(), signal);
    listenForKeys(this, signal);
    signal?.addEventListener("abort", this.#viewport.destroy);
    this.#arrive(plan);
  }

  get floor() {
    return this.session.floor;
  }

  get source() {
    return this.session.source;
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  // Showing

  /** Show another plan or building. What was done before can still be undone. */
  async open({ id, storey, plan = id }) {
    await this.session.open(id, storey);
    this.#arrive(plan);
  }

  switchTo = (id) => this.#attempt(() => this.open({ id }));

  /** What is picked stays picked, so that a flat can be made of rooms on two storeys. */
  showStorey(storey) {
    return this.#attempt(async () => {
      await this.session.open(this.floor.id, storey);
      this.#render();
      this.#showSpaces();
    });
  }

  async goTo([x, y, storey]) {
    if (storey !== this.floor.storey) await this.showStorey(storey);
    this.#fit([x, y, x, y], ROUND_A_DOUBT);
    this.#parts.surface.scrollIntoView({ block: "nearest" });
  }

  showFlat = (flat) => this.#fit(boxRound(roomsOf(this.floor, flat)), ROUND_A_FLAT);

  showAll() {
    const corners = [...this.source.corners, ...this.floor.spaces.flatMap((space) => space.polygon[0])];
    this.#fit(corners.length ? boxOf(corners) : [0, 0, 10, 10]);
  }

  /** Mark what a fix would change; with null, no longer. */
  showEdits(edits) {
    this.#shownEdits = edits;
    this.#paintWork();
  }

  zoomBy = (steps) => this.#viewport.zoomBy(steps, this.#aim?.keys && this.#aim.point);

  focus = () => this.#parts.surface.focus({ preventScroll: true });

  hueOf({ plan_id }) {
    if (!this.#hues.has(plan_id)) this.#hues.set(plan_id, HUES[this.#hues.size % HUES.length]);
    return this.#hues.get(plan_id);
  }

  // Picking, and tools

  isPicked = (space) => this.picked.some((each) => String(each.at) === String(space.at));

  /** `how` is "only", "add" or "remove". */
  pick(spaces, how = "only") {
    const others = this.picked.filter(
      (each) => !spaces.some((space) => String(each.at) === String(space.at)),
    );
    this.picked = { only: spaces, add: [...others, ...spaces], remove: others }[how];
    fill(this.#parts.outcome);
    this.#render();
    if (spaces.length) this.#parts.lists.scrollTo(0, 0);
  }

  use(name) {
    if (name !== "pick" && name !== "box") this.picked = [];
    if (name === "pick") this.newType = "";
    this.useOwn(TOOLS.find((tool) => tool.name === name).make, name);
  }

  /** Take up a tool, which need not be on the toolbar. The focus goes to the drawing, where it is used. */
  useOwn(make, name = null) {
    this.tool = { ...make(this), name };
    this.#parts.surface.dataset.tool = name;
    this.focus();
    this.#render();
    if (!name) this.#parts.surface.scrollIntoView({ block: "nearest" });
  }

  /** Choose the type of the rooms that are added next; with "", each takes it from its name. */
  addAs(type) {
    this.newType = type;
    this.#render();
  }

  stepBack() {
    this.tool.back();
    this.#paintWork();
  }

  // Changing. Each gives the server's answer; or nothing, if it was refused, and then the cause is shown.

  async apply(edits) {
    const { floor } = this;
    const answer = await this.#change(() => this.session.apply(edits));
    if (answer) await this.#attempt(() => this.#offerName(edits, floor));
    return answer;
  }

  undo = () => this.#change(this.session.undo);
  redo = () => this.#change(this.session.redo);

  accept = (flats) => this.apply(flats.map((flat) => ({ kind: "accept", room: flat.at })));

  /** The flat that the key accepts: that of the picked room, or the plan that was opened, or the only one in doubt. */
  flatToAccept() {
    const inDoubt = this.floor.dwellings.filter((flat) => flat.needs_review);
    const picked = this.picked.find((space) => space.at[2] === this.floor.storey);
    if (picked) return inDoubt.find((flat) => flat === flatOf(this.floor, picked));
    return inDoubt.find((flat) => flat.plan_id === this.plan || inDoubt.length === 1);
  }

  /** `where` is `{at}` or `{outline}`. */
  addRoom = (where) =>
    this.apply([{ kind: "add_room", storey: this.floor.storey, type: this.newType || undefined, ...where }]);

  /** Offer the type that some edits gave to a name for all rooms of that name in the project. */
  async #offerName(edits, floor) {
    const [name, [{ type }]] = [retypedName(floor, edits), edits];
    if (!name || !me.room_types.includes(type)) return;
    const stored = this.#parts.outcome.firstChild;
    const offer = await roomNameOffer(floor.project, name, type);
    const summary = `Every “${name}” is now read as ${type}`;
    const run = () => this.#change(() => this.session.adopt(offer.accept, summary));
    if (offer) stored.append(button({ id: "everywhere", label: offer.label, run }));
  }

  refuse = (cause) => this.#showFailure({ message: cause, status: 400 });

  #showFailure(error) {
    const isRefusal = error.status >= 400 && error.status < 500;
    fill(
      this.#parts.outcome,
      failure(isRefusal ? { message: sentence(error.message), status: error.status } : error),
    );
    this.#parts.outcome.scrollIntoView({ block: "nearest" });
  }

  #change(work) {
    return this.#attempt(async () => {
      const before = this.source;
      const answer = await work();
      if (!answer) return null;
      const { change, summary, plans = [], verb = "Saved", copies, warnings = [] } = answer;
      const label = copies && `Do the same to ${counted(copies.plans.length, "copy", "copies")}`;
      const offer = copies && button({ id: "copies", label, run: () => this.apply(copies.edits) });
      const notes = warnings.map((words) => h("p", { class: "warning" }, sentence(words)));
      this.picked = [];
      this.#render(() => {
        const said = change === null ? "That changes nothing." : [h("b", {}, `${verb}: `), sentence(summary)];
        fill(this.#parts.outcome, h("div", { class: "stored" }, h("p", {}, said), notes, offer));
      });
      if (this.source !== before) this.#showSpaces();
      const detail = { floor: this.floor, change, summary, plans, undone: verb === "Undone" };
      this.element.dispatchEvent(new CustomEvent("floorchange", { bubbles: true, detail }));
      return answer;
    });
  }

  async #attempt(work) {
    this.#waiting += 1;
    this.element.setAttribute("aria-busy", "true");
    try {
      return await work();
    } catch (error) {
      this.#render(() => this.#showFailure(error));
      return null;
    } finally {
      if (--this.#waiting === 0) this.element.removeAttribute("aria-busy");
    }
  }

  // Drawing

  #arrive(plan) {
    const flat = this.floor.dwellings.find((each) => each.plan_id === plan);
    [this.plan, this.picked, this.#aim] = [plan, [], null];
    this.tool = { ...TOOLS[0].make(this), name: TOOLS[0].name };
    this.#parts.surface.dataset.tool = this.tool.name;
    this.#render(() => fill(this.#parts.outcome));
    if (flat) this.showFlat(flat);
    else this.#showSpaces();
  }

  /** Fit the flats; with none, the whole drawing. */
  #showSpaces() {
    const rooms = this.floor.spaces.filter((space) => space.state === "room");
    if (rooms.length) this.#fit(boxRound(rooms), ROUND_A_FLAT);
    else this.showAll();
  }

  #fit([x0, y0, x1, y1], margin = 0) {
    this.#viewport.fit([x0 - margin, y0 - margin, x1 + margin, y1 + margin]);
  }

  /** Draw all but the source again. The focus returns to the same control, or to the drawing if that has gone. */
  #render(also) {
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    this.#shownEdits = null;
    also?.();
    fill(this.#parts.toolbar, toolbar(this));
    fill(this.#parts.hint, hintBar(this));
    fill(this.#parts.floors, floorBar(this));
    fill(this.#parts.lists, pickedSection(this), flatsSection(this), this.#spareViews());
    this.#sheet.paintFloor(this.floor);
    this.#paintWork();
    if (this.floor !== this.#shown) this.onShow?.(this.floor);
    this.#shown = this.floor;
    if (!focused || focused.isConnected) return;
    // A fix or an offer that now has this id is another one, which a second press of Enter must not take.
    const same = !/^editor-(fix|into|copies)/.test(focused.id) && document.getElementById(focused.id);
    (same || this.#parts.surface).focus({ preventScroll: true });
  }

  #spareViews() {
    const key = JSON.stringify([this.floor.id, this.floor.lines, this.floor.views]);
    if (key !== this.#spare.key) this.#spare = { key, element: spareViewsSection(this) };
    return this.#spare.element;
  }

  #paintWork() {
    const [aim, from] = [this.#aim, this.#dragFrom];
    const tool = from ? this.#dragTool() : this.tool;
    const fix = this.#shownEdits && previewOf(this.floor, this.#shownEdits);
    const preview = fix ?? (aim || tool.showsWithoutAim ? tool.preview(aim, from) : {});
    const here = this.picked.filter((space) => space.at[2] === this.floor.storey);
    this.#sheet.paintWork(here, preview, aim?.keys && aim.point);
    if (this.#parts.says.textContent !== (preview.says ?? "")) fill(this.#parts.says, preview.says);
  }

  /** A drag with Shift draws a box, unless the tool has its own use for a drag. */
  #dragTool() {
    return this.tool.drop ? this.tool : box(this);
  }

  #listener() {
    const aimAt = (aim, from = null) => {
      [this.#aim, this.#dragFrom] = [aim, from];
      this.#paintWork();
    };
    return {
      takesDrag: (event) => Boolean(this.tool.drop) || (event.shiftKey && this.tool.name === "pick"),
      stops: () => this.tool.stops?.(),
      hover: (aim) => aimAt(aim),
      leave: () => aimAt(null),
      drag: (from, to) => aimAt(to, from),
      drop: (from, to) => {
        this.#dragTool().drop(from, to);
        aimAt(null);
      },
      click: (aim) => {
        this.tool.click(aim);
        this.#paintWork();
      },
    };
  }
}

const sentence = (words) => capitalised(words).replace(/([^.?!])$/, "$1.");
