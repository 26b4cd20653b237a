// Requests to the library's API.
import { query } from "./address.js";

/** The user, and what they may do. It is filled before any view is shown. */
export const me = {};

export const isEditor = () => me.role === "editor";

/** A refusal in the server's own words. Its status is 0 where no answer came. */
export class Problem extends Error {
  constructor(status, body = "") {
    super(
      status
        ? (detailOf(body) ?? `The server answered with status ${status}.`)
        : "The server is not answering.",
    );
    this.status = status;
  }
}

export async function get(route, parameters, signal) {
  return (await request(route, parameters, { signal })).json().catch(unanswered);
}

/** Post a form, for an answer in JSON that changes nothing. */
export async function ask(route, parameters, body, signal) {
  return (await request(route, parameters, { method: "POST", body, signal })).json().catch(unanswered);
}

export async function getFile(route, parameters) {
  return (await request(route, parameters)).blob().catch(unanswered);
}

export async function getDrawing(route, parameters, signal) {
  return (await request(route, parameters, { signal })).text().catch(unanswered);
}

export function post(route, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(route, {}, { method: "POST", headers, body: JSON.stringify(body) });
}

/** A response that is a success; anything else is thrown as a `Problem`. */
async function request(route, parameters = {}, options = {}) {
  // A firm's own app may send a stranger to its sign-in on another site, which a script must not follow.
  const response = await fetch(`api/${route}?${query(parameters)}`, { redirect: "manual", ...options }).catch(
    unanswered,
  );
  if (response.ok) return response;
  throw new Problem(
    response.type === "opaqueredirect" ? 401 : response.status,
    await response.text().catch(unanswered),
  );
}

/** Post a form, telling `progress` what share of it has gone, which `fetch` cannot do. */
export function send(route, form, progress) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.upload.onprogress = (event) => progress(event.loaded / event.total);
    sending.onloadend = () =>
      sending.status === 202
        ? resolve(JSON.parse(sending.response))
        : reject(new Problem(sending.status, sending.response));
    sending.open("POST", `api/${route}`);
    sending.send(form);
  });
}

function unanswered() {
  throw new Problem(0);
}

function detailOf(body) {
  try {
    return JSON.parse(body).detail;
  } catch {
    return null; // a proxy's own page
  }
}
