// Flats against the rules of a standard or a brief, each with its misses on its drawing.
import { addressWith, go, planAddress, updateAddress } from "../address.js";
import { get, post, throwNoAnswer } from "../api.js";
import {
  controls,
  dropdown,
  field,
  h,
  link,
  list,
  masthead,
  remark,
  row,
  svgElement,
  table,
} from "../dom.js";
import { action, empty, form, loadLater, loadSoon } from "../feedback.js";
import { capitalised, counted, number } from "../formatting.js";
import { listing } from "../parts/listing.js";
import { phraseField } from "../parts/phrase-box.js";
import { chips, searchParameters } from "../parts/search-bar.js";

const OWN = "";
const ORDERS = { plan_id: "Name", missed: "Rules missed", untold: "Rules that cannot be told" };
const SIGNS = { met: "✓", missed: "✕", "cannot tell": "?" };
const LARGEST_BRIEF = 100_000; // bytes
const EXAMPLE = '[area]\nbedroom = { min = 7.5 }\n\n[turning_circle]\n"bathroom 1" = { min = 1.5 }';

export async function check(params, signal) {
  const [standards, conditions] = await Promise.all([get("standards", {}, signal), chips(params, signal)]);
  const brief = params.brief && (await unpacked(params.brief).catch(() => null));
  const heading = masthead(
    "Check",
    "Which flats meet a space standard or a brief, and where the rest miss it.",
  );
  const wanted = brief ? { brief } : params.standard && { standard: params.standard };
  const waiting = params.brief
    ? empty("The brief in this address is cut off.", "Paste it or open it again.")
    : empty("Choose a standard or a brief, and press Check.");
  const results = wanted ? await loadSoon(() => verdicts(params, wanted)) : waiting;
  return ["Check", heading, briefForm(standards, params, brief), conditions, results];
}

function briefForm(standards, params, brief) {
  const chosen = params.brief ? OWN : params.standard;
  const choices = [...standards.map(({ standard, name }) => [standard, name]), [OWN, "A brief of our own"]];
  const menu = dropdown({ name: "standard", id: "standard", onchange: showChoice }, choices, chosen);
  const attributes = { name: "brief", id: "brief", rows: 9, spellcheck: "false", placeholder: EXAMPLE };
  const text = h("textarea", attributes, brief);
  const file = h("input", { type: "file", id: "file", accept: ".toml,.txt" });
  const own = h("div", { class: "own" }, field("The brief, in TOML", text), field("Or open its file", file));
  const copy = action("Edit a copy", () => {
    text.value = standards.find(({ standard }) => standard === menu.value).brief;
    menu.value = OWN;
    showChoice();
    text.setSelectionRange(0, 0);
    text.focus();
  });

  function showChoice() {
    own.hidden = menu.value !== OWN;
    copy.hidden = !own.hidden;
  }
  async function submit(values) {
    const show = (changes) => go(addressWith({ q: values.get("q"), plan: null, ...changes }));
    if (menu.value !== OWN) return show({ standard: menu.value, brief: null });
    if (file.files.length) text.value = await textOf(file.files[0]).finally(() => (file.value = ""));
    if (!text.value.trim()) throw refusal("Paste a brief, or open its file.");
    return show({ standard: null, brief: await packed(text.value) });
  }
  const run = h("button", { class: "primary", id: "check" }, "Check");
  const parts = [controls(field("Standard or brief", menu), copy), own, controls(phraseField(params.q), run)];
  const element = form({ class: "card" }, submit, parts);
  file.addEventListener("change", () => element.requestSubmit());
  showChoice();
  return element;
}

async function textOf(file) {
  if (file.size > LARGEST_BRIEF) throw refusal(`${file.name} is too large to be a brief.`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw refusal(`${file.name} is not UTF-8 text, as TOML must be. Save it as UTF-8.`);
  }
}

const refusal = (words) => Object.assign(new Error(words), { status: 400 });

// A brief is deflated for the address, since servers refuse a long one.
async function packed(text) {
  const bytes = new Uint8Array(await (await through(text, new CompressionStream("deflate"))).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

async function unpacked(code) {
  const bytes = Uint8Array.from(atob(code), (letter) => letter.charCodeAt(0));
  return (await through(bytes, new DecompressionStream("deflate"))).text();
}

async function through(content, transform) {
  const chunks = [];
  const kept = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
  await new Blob([content]).stream().pipeThrough(transform).pipeTo(kept);
  return new Blob(chunks);
}

function verdicts(params, wanted) {
  const filled = ([name, value]) => [name, Array.isArray(value) ? value.filter(Boolean) : value || undefined];
  const search = Object.fromEntries(Object.entries(searchParameters(params)).map(filled));
  return listing(params, {
    ask: (more) => post("check/table", { ...search, ...wanted, ...more }),
    noun: "flat",
    none: empty("No plan matches.", "Try fewer words, or take off a filter."),
    orders: ORDERS,
    show: (found) => [totals(found), verdictTable(found, wanted, params.plan), remark(found.credit)],
  });
}

function totals({ total, met, missed }) {
  const figures = [
    ["met", met, "meet every rule"],
    ["missed", missed, "miss a rule"],
    ["cannot tell", total - met - missed, "miss none, but cannot tell one"],
  ];
  const figure = ([verdict, count, words]) =>
    h("div", {}, h("dt", {}, words), h("dd", { "data-verdict": count > 0 && verdict }, number(count)));
  return h("dl", { class: "figures" }, figures.map(figure));
}

function verdictTable({ rules, plans }, wanted, opened) {
  const rows = plans.map((plan) => {
    const attributes = { type: "button", class: "opener", "aria-expanded": "false", onclick: toggle };
    const opener = h("button", attributes, plan.plan_id);
    const line = row([opener, ...plan.rules.map(cell)]);
    let details;

    function open() {
      details = h(
        "tr",
        { class: "details" },
        h("td", { colspan: rules.length + 1 }, findings(plan, rules, wanted)),
      );
      line.after(details);
      opener.setAttribute("aria-expanded", "true");
    }
    function close() {
      details?.remove();
      opener.setAttribute("aria-expanded", "false");
    }
    function toggle() {
      const wasOpen = details?.isConnected;
      for (const each of rows) each.close();
      if (!wasOpen) open();
      updateAddress({ plan: !wasOpen && plan.plan_id });
    }
    return { line, open, close, plan };
  });
  const headings = ["Flat", ...rules.map(({ title }) => capitalised(title))];
  const element = table(
    headings,
    rows.map(({ line }) => line),
  );
  for (const [index, heading] of [...element.querySelectorAll("th")].slice(1).entries()) {
    const { rule, missed } = rules[index];
    heading.title = rule;
    if (missed) heading.append(h("small", { "data-verdict": "missed" }, `${number(missed)} missed`));
  }
  rows.find(({ plan }) => plan.plan_id === opened)?.open();
  return element;
}

/** A verdict in a sign and a word, with the figures of a miss. */
function cell({ verdict, findings }) {
  const misses = findings.filter((finding) => finding.verdict === "missed");
  const [{ actual, required } = {}] = misses;
  const figures =
    misses.length > 1
      ? counted(misses.length, "time")
      : typeof actual === "number" && `${shown(actual, required)}, not ${required}`;
  const sign = h("span", { "aria-hidden": "true" }, SIGNS[verdict], " ");
  return [h("span", { "data-verdict": verdict }, sign, verdict), figures && h("small", {}, figures)];
}

/** To two decimals, unless that would make it its own limit. */
const shown = (actual, limit) => (Number(actual.toFixed(2)) === limit ? actual : Number(actual.toFixed(2)));

/** A flat's drawing, beside its misses in the order that the drawing numbers them, and what it cannot tell. */
function findings(plan, rules, wanted) {
  const all = plan.rules.flatMap(({ findings }, index) =>
    findings.map((each) => ({ ...rules[index], ...each })),
  );
  const [misses, untold] = ["missed", "cannot tell"].map((kind) =>
    all.filter((each) => each.verdict === kind),
  );
  const sentence = ({ reason }) => `${capitalised(reason)}.`;
  async function drawing() {
    const response = await post("check/drawing", { ...wanted, id: plan.plan_id });
    return h("figure", { class: "drawing card" }, svgElement(await response.text().catch(throwNoAnswer)));
  }
  const numbered = misses.map((miss) => h("li", {}, sentence(miss)));
  const words = [
    misses.length > 0 && [h("h2", {}, "Missed"), h("ol", {}, numbered)],
    untold.length > 0 && [
      h("h2", {}, "Cannot tell"),
      list(
        untold.map(
          (each) => `${capitalised(each.title)}${each.room ? ` (${each.room})` : ""}: ${each.reason}.`,
        ),
      ),
    ],
    all.length === 0 && h("p", {}, "It meets every rule."),
    link(planAddress(plan.plan_id), "Open the plan"),
  ];
  return h("div", { class: "spread" }, loadLater(drawing), h("div", { class: "findings" }, words));
}
