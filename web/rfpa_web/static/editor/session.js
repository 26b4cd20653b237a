// One person's work on a floor: what the server last said of it, and the changes that they can undo and redo.
import { get, post } from "../api.js";
import { doubtsOf } from "./floor.js";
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

  /** With no storey, it opens the lowest; or, if all doubts there point at another, that one. */
  open(id, storey) {
    return this.#inTurn(async () => {
      const read = (storey) => get("floor", { id, storey }, this.signal);
      const floor = await read(storey);
      const inDoubt = doubtsOf(floor).map((doubt) => doubt.place[2]);
      const movesOn = storey === undefined && inDoubt.length && !inDoubt.includes(floor.storey);
      await this.#take(movesOn ? await read(inDoubt[0]) : floor);
    });
  }

  /** Store some edits as one change. Gives the answer of `POST /api/edits`. */
  apply(edits) {
    return this.#inTurn(async () => {
      const answer = await postJson("edits", { id: this.floor.id, storey: this.floor.storey, edits });
      this.#record(answer);
      // A plan with no building has no floor once it is retired.
      await this.#take(answer.floor ?? { ...this.floor, spaces: [], dwellings: [], walls: [], openings: [] });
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
      return { change, summary: step.summary, verb };
    });
  }

  #record({ change, summary }) {
    if (change === null) return;
    this.done.push({ change, summary, id: this.floor.id, storey: this.floor.storey });
    this.undone.length = 0;
  }

  async #reload({ id, storey }) {
    await this.#take(await get("floor", { id, storey }, this.signal));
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
