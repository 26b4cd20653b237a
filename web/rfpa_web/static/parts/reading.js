// How a search was read, what else it may have meant, and which plans could not answer it.
import { address } from "../address.js";
import { h, link } from "../dom.js";
import { capitalised } from "../formatting.js";
import { addressAsking } from "./search-bar.js";

const QUEUES = ["bedrooms", "north"];

/** The reading and its conventions. Each other reading is a link, in place of the words that say to ask it. */
export function readAs({ reading = "", alternatives = [] }, reworded = String) {
  const others = alternatives.filter(({ differing }) => differing === null).map(({ phrase }) => phrase);
  const [words, note = ""] = reworded(reading).split(/ ?\[note: (.*)\]$/);
  const rest = others.reduce(
    (text, phrase) => text.replace(`for another reading, ask “${phrase}”`, ""),
    note,
  );
  const conventions = rest.split("; ").filter(Boolean).join("; ");
  const offers = others.map((phrase) => [" Or read it as ", asking(phrase), "."]);
  const read = ["Read as: ", words, conventions && ` (${conventions})`, offers.length > 0 && ".", offers];
  return Boolean(words) && (words !== "all plans" || Boolean(note)) && h("span", { class: "reading" }, read);
}

/** The notes of an answer. The first ones go with the keys of its `left_out`. */
export function notes({ notes = [], left_out = {}, alternatives = [] }, project) {
  return notes.map((words, index) => {
    const lack = Object.keys(left_out)[index];
    const queue = QUEUES.includes(lack) && link(address("review", { lack, project }), "See the queue");
    const other = alternatives.find(({ phrase }) => words.endsWith(`“${phrase}”.`))?.phrase;
    const text = other ? [words.slice(0, -`“${other}”.`.length), asking(other), "."] : capitalised(words);
    return h("p", { class: "note" }, text, " ", queue);
  });
}

const asking = (phrase) => link(addressAsking(phrase), `“${phrase}”`);
