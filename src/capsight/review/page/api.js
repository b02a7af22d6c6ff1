// Requests to the server. Paths are relative to the page's <base>, which holds the token.

import { update } from "./state.js";

const STOPPED = "capsight is not answering.";

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  // A server that was started again has another token, and refuses this page.
  const offline = !response || response.status === 403;
  update({ offline });
  if (offline) throw new Error(STOPPED);
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.message ?? `capsight could not do that (error ${response.status}).`);
}

export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const get = async (path) => (await request(path)).json();

export async function post(path, content) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(content) })).json();
}
