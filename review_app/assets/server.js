// Calls to the server, as one person in one workspace.
import { NOT_SIGNED_IN } from "./signed_out.js";

// A label with a note may wait for the NER model to load.
const PATIENCE_MS = 60_000;
const NOT_FOUND = 404;
const SOMEONE_ELSE = 412;

/**
 * `kind` is "refused" or "gone", or one that is worth trying again: "unreachable", "signed-out",
 * "someone-else" or "faulty".
 */
export class Failure extends Error {
  constructor(kind, message, status) {
    super(message);
    Object.assign(this, { kind, status });
    this.isFinal = kind === "refused" || kind === "gone";
  }
}

/** The server turns the call away unless `owner` is the person and workspace that it reaches. */
export async function call(owner, path, body, { keepalive = false } = {}) {
  let response, text;
  try {
    response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Goldsift-Owner": owner },
      body: JSON.stringify(body, (_, v) => (typeof v === "string" ? v.toWellFormed() : v)),
      signal: AbortSignal.timeout(PATIENCE_MS),
      keepalive,
    });
    text = await response.text();
  } catch {
    throw new Failure("unreachable", "Goldsift cannot be reached.");
  }
  const answer = parsed(text);
  if (response.ok && answer !== undefined) return answer;
  const { status } = response;
  throw new Failure(kindOf(status, answer), answer?.error ?? "The server had a fault.", status);
}

function kindOf(status, answer) {
  if (status === NOT_SIGNED_IN) return "signed-out";
  if (status === SOMEONE_ELSE) return "someone-else";
  // Only Goldsift's own word is final: a proxy's error page says nothing about the request.
  if (status >= 500 || !answer?.error) return "faulty";
  return status === NOT_FOUND ? "gone" : "refused";
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
