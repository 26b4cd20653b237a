// Requests to the library's API.
import { query } from "./address.js";

// The server then words its advice for the pages: it names controls, where otherwise it names commands.
const ADVICE = { "Rfpa-Advice": "controls" };

/** The user, and what they may do. It is filled before any view is shown. */
export const me = {};

export const isEditor = () => me.role === "editor";

/** An error with the server's own message. Its status is 0 where no answer came. A refused phrase has a `refusal`. */
export class Problem extends Error {
  constructor(status, body = "") {
    const fallback = status ? `The server answered with status ${status}.` : "The server is not answering.";
    const { detail, ...refusal } = parsed(body);
    super(detail ?? fallback);
    this.status = status;
    this.refusal = refusal.phrase ? refusal : null;
  }
}

export async function get(route, parameters, signal) {
  return (await request(route, parameters, { signal })).json().catch(throwNoAnswer);
}

export async function getDrawing(route, parameters, signal) {
  return (await request(route, parameters, { signal })).text().catch(throwNoAnswer);
}

export function post(route, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(route, {}, { method: "POST", headers, body: JSON.stringify(body) });
}

/** A response that is a success; anything else is thrown as a `Problem`. */
export async function request(route, parameters = {}, options = {}) {
  // A firm's own app may send a stranger to its sign-in on another site, which a script must not follow.
  const url = `api/${route}?${query(parameters)}`;
  const headers = { ...ADVICE, ...options.headers };
  const response = await fetch(url, { redirect: "manual", ...options, headers }).catch(throwNoAnswer);
  if (response.ok) return response;
  const status = response.type === "opaqueredirect" ? 401 : response.status;
  throw new Problem(status, await response.text().catch(throwNoAnswer));
}

/** Post a form, telling `progress` what share of it has gone, which `fetch` cannot do. */
export function uploadForm(route, form, progress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.upload.onprogress = (event) => progress(event.loaded / event.total);
    sending.onloadend = () =>
      sending.status === 202
        ? resolve(JSON.parse(sending.response))
        : reject(new Problem(sending.status, sending.response));
    sending.open("POST", `api/${route}`);
    for (const header of Object.entries(ADVICE)) sending.setRequestHeader(...header);
    sending.send(form);
  });
}

export function throwNoAnswer() {
  throw new Problem(0);
}

function parsed(body) {
  try {
    return JSON.parse(body) ?? {};
  } catch {
    return {}; // a proxy's own page
  }
}
