// How a search was read, what else it may have meant, and which plans could not answer it.
import { address } from "../address.js";
import { h, link } from "../dom.js";
import { capitalised } from "../formatting.js";

const QUEUES = ["bedrooms", "north"];

export function readAs(found, reworded = String) {
  const reading = reworded(found.reading ?? "");
  return (
    Boolean(reading) && reading !== "all plans" && h("span", { class: "reading" }, `Read as: ${reading}`)
  );
}

/** The notes of an answer. The first ones go with the keys of its `left_out`. */
export function notes({ notes = [], left_out = {} }, project) {
  return notes.map((words, index) => {
    const lack = Object.keys(left_out)[index];
    const queue = QUEUES.includes(lack) && link(address("review", { lack, project }), "See the queue");
    return h("p", { class: "note" }, capitalised(words), " ", queue);
  });
}
