// Two plans side by side.
import { address, planAddress } from "../address.js";
import { get, getDrawing } from "../api.js";
import { h, masthead, picture, terms } from "../dom.js";
import { download } from "../parts/download.js";
import { empty, soon } from "../states.js";
import { capitalised } from "../words.js";
import { summary } from "./plan.js";

export async function compare({ a, b }, signal) {
  if (!a || !b)
    return ["Compare", empty("Press Compare on two plans.", h("a", { href: "./" }, "Search the library"))];

  async function comparison() {
    const [first, second, compared, drawing] = await Promise.all([
      get("plan", { id: a }, signal),
      get("plan", { id: b }, signal),
      get("compare", { a, b }, signal),
      getDrawing("compare/drawing", { a, b }, signal),
    ]);
    const side = (letter, plan) => [
      h("h2", {}, `${letter}: `, h("a", { href: planAddress(plan.plan_id) }, plan.name)),
      h("p", { class: "words" }, `${plan.project} · ${summary(plan)}`),
    ];
    const differences = compared.differences.map((words) => h("li", {}, capitalised(words)));
    return h(
      "div",
      { class: "spread" },
      h("figure", { class: "card" }, picture(drawing)),
      h(
        "div",
        {},
        h("section", {}, side("A", first)),
        h("section", {}, side("B", second)),
        h(
          "section",
          {},
          h("h2", {}, "What is different in B"),
          differences.length ? h("ul", { class: "points" }, differences) : h("p", {}, "Nothing."),
        ),
        compared.warnings.map((warning) => h("p", { class: "note" }, warning)),
        figures(compared),
      ),
    );
  }

  const swap = h("a", { class: "button", id: "swap", href: address("compare", { a: b, b: a }) }, "Swap");
  const heading = masthead(
    "Side by side",
    "Both at one scale.",
    h("div", { class: "controls" }, swap, download({ id: [a, b] })),
  );
  return [`${a} beside ${b}`, heading, await soon(comparison)];
}

function figures(compared) {
  const same = (level) => [capitalised(level), compared[`same_${level}`] ? "the same" : "different"];
  const explained = (figure, meaning) => [figure, " ", h("small", {}, meaning)];
  return terms([
    ...["program", "graph", "location"].map(same),
    [
      "RFP-GED",
      explained(`${compared.rfp_ged_exact ? "" : "at most "}${compared.rfp_ged}`, "(0 is the same graph)"),
    ],
    ["RFP-IoU", explained(compared.rfp_iou.toFixed(3), "(1 is the same shapes)")],
  ]);
}
