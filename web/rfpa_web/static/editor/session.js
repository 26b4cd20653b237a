// One person's work on a floor: what the server last said of it, and the changes that they can undo and redo.
import { get, post } from "../api.js";
import { Source } from "./source.js";

/** Each method waits for the one before, so that quick clicks are all stored, in their order. */
export class Session {
  floor = null;
  source = new Source();
  done = [];
  undone = [];
  #sourceKey = null;
  #last = Promise.resolve();

  constructor(signal) {
    this.signal = signal;
  }

  open(id, storey) {
    return this.#inTurn(async () => this.#take(await get("floor", { id, storey }, this.signal)));
  }

  /** Store some edits as one change. Gives the answer of `POST /api/edits`. */
  apply(edits) {
    return this.#inTurn(async () => {
      const answer = await postJson("edits", { id: this.floor.id, storey: this.floor.storey, edits });
      this.#record(answer);
      await this.#take(answer.floor);
      return answer;
    });
  }

  /** Make a change in another way, by `store`, which gives its id. It can then be undone like the rest. */
  adopt(store, summary) {
    return this.#inTurn(async () => {
      const answer = { change: await store(), summary };
      this.#record(answer);
      await this.#reload(this.floor);
      return answer;
    });
  }

  undo = () => this.#takeBack(() => [this.done, this.undone], "Undone");
  redo = () => this.#takeBack(() => [this.undone, this.done], "Redone");

  #takeBack(stacks, verb) {
    return this.#inTurn(async () => {
      const [from, to] = stacks();
      if (!from.length) return null;
      const { change } = await postJson("undo", { change: from.at(-1).change });
      const step = from.pop();
      to.push({ ...step, change });
      await this.#reload(step);
      return { change, summary: `${verb}: ${step.summary}`, undone: verb === "Undone" };
    });
  }

  #record({ change, summary }) {
    if (change === null) return;
    this.done.push({ change, summary, id: this.floor.id, storey: this.floor.storey });
    this.undone.length = 0;
  }

  /** Read a floor again. A change may have taken its storey away, and then the lowest is read. */
  async #reload({ id, storey }) {
    const lowest = (error) =>
      error.status === 404 ? get("floor", { id }, this.signal) : Promise.reject(error);
    await this.#take(await get("floor", { id, storey }, this.signal).catch(lowest));
  }

  async #take(floor) {
    const parameters = { id: floor.id, storey: floor.storey, v: floor.lines };
    const key = JSON.stringify(parameters);
    if (key !== this.#sourceKey)
      this.source = new Source(floor.lines === null ? {} : await get("floor/lines", parameters, this.signal));
    [this.floor, this.#sourceKey] = [floor, key];
  }

  #inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}

const postJson = async (route, body) => (await post(route, body)).json();
