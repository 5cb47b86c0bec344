// JSON laid out for reading. It is re-indented token by token and never parsed into values,
// which would round long numbers and drop repeated keys.
import { h } from "../dom.js";
import { plainText, withPlaceholders } from "./text.js";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;
const LONGEST_COLOURED = 200_000;
const DEEPEST_INDENT = 20;
const LOOKS_LIKE_JSON = /^\s*"|[{[]\s*"|"\s*:/;
// The closing quote is optional, because logs cut long results off.
const STRING = /"([^"\\]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\]*)*)("?)/g;
const DEEPEST_NESTING = 5;

/** Writes the \u codes of JSON, and of JSON inside its strings, as characters. */
export function withoutCodes(text, levels = DEEPEST_NESTING) {
  if (!text.includes("\\u") || !levels || !LOOKS_LIKE_JSON.test(text)) return text;
  const start = text.slice(0, LONGEST_COLOURED).replace(STRING, (string, inside, end) => {
    if (!inside.includes("\\u")) return string;
    const escaped = inside.replace(/[\0-\x1f]/g, (sign) => JSON.stringify(sign).slice(1, -1));
    return JSON.stringify(withoutCodes(JSON.parse(`"${escaped}"`), levels - 1)).slice(0, -1) + end;
  });
  return start + text.slice(LONGEST_COLOURED);
}

export function isJson(text) {
  if (!/^\s*[{[]/.test(text) || text.length > LONGEST_COLOURED) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Text that is not JSON is shown as it is. */
export function readableJson(text, given = null) {
  if (!isJson(text)) return plainText(text, given);
  const tokens = withoutCodes(text).match(TOKEN);
  let depth = 0;
  const newLine = () => "\n" + "  ".repeat(Math.min(depth, DEEPEST_INDENT));
  const parts = tokens.map((token, index) => {
    if (token === "{" || token === "[") return ((depth += 1), token + newLine());
    if (token === "}" || token === "]") return ((depth -= 1), newLine() + token);
    if (token === ",") return token + newLine();
    if (token === ":") return ": ";
    if (!token.startsWith('"')) return h("span", { class: "gs-json-value" }, token);
    const kind = tokens[index + 1] === ":" ? "gs-json-key" : null;
    return h("span", { class: kind }, withPlaceholders(`"${JSON.parse(token)}"`, given));
  });
  return h("div", { class: "gs-json" }, parts);
}

/** The start of a text on one line, without JSON's quotes. */
export function glimpse(text) {
  const start = text.slice(0, 200).replace(/\s+/g, " ").trim();
  if (!/^[{[]/.test(start) || start.length <= 2) return start;
  return start
    .replace(/\\+"/g, '"')
    .replace(/^\{|\}$/g, "")
    .replace(/":\s*/g, ": ")
    .replace(/,\s*"/g, ", ")
    .replaceAll('"', "");
}
