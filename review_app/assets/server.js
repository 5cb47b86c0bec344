// Calls to the server, as one person in one workspace.
import { NOT_SIGNED_IN } from "./signed_out.js";

// A label with a note may wait for the NER model to load.
const TIMEOUT_MS = 60_000;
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

/** Posts JSON. The server refuses the call if `owner` is not the current person and workspace. */
export async function call(owner, path, body, { keepalive = false } = {}) {
  let response, text;
  try {
    response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Goldsift-Owner": owner },
      body: JSON.stringify(body, (_, v) => (typeof v === "string" ? v.toWellFormed() : v)),
      signal: AbortSignal.timeout(TIMEOUT_MS),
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
  // Only an error from Goldsift is final. A proxy's error page says nothing about the request.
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
