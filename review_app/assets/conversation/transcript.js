// A conversation as elements: turns by role, folded tool calls, and the sources beside them.
import { counted, fill, h } from "../dom.js";
import { glimpse, isJson, readableJson, withoutCodes } from "./json.js";
import { markdown, placeholdersIn, plainText, withPlaceholders } from "./text.js";

const ROLE_NAMES = { system: "System prompt", user: "User", assistant: "Assistant" };
const LONGEST_OPEN_PROMPT = 300;
const LONGEST_OPEN_FIELD = 1000;
const PSEUDONYM = /<[A-Z][A-Z_]*_[a-z]{10}>/;
const OTHER_NAMES = "Personal data is named differently here. It may still be a value from the conversation.";
const PLAIN_SETTING = "goldsift:plain-text";

export function prefersPlainText() {
  return localStorage.getItem(PLAIN_SETTING) === "true";
}

export function setPlainText(plain) {
  localStorage.setItem(PLAIN_SETTING, plain);
}

/**
 * Returns an element that fills its parent's height and scrolls inside it.
 * `transcript` comes from the server's `renderable`. `marked` is the first failure, as
 * `{message, tool_call}`, and `scope` is the queue's. With `onMark`, people can mark a step.
 * `sideTitles` are the headings of a comparison's two columns, by side.
 */
export function renderTranscript(transcript, options = {}) {
  const { messages, documents, tools, fields = {} } = transcript;
  const sides = sidesOf(transcript);
  const endsInOne = options.scope === "last_reply" && sides.length === 0;
  const view = {
    plain: options.plain ?? prefersPlainText(),
    onMark: options.onMark,
    underReview: endsInOne ? messages.findLastIndex(isReply) : -1,
    given: new Set(),
    toolNames: new Map(),
  };
  const turnsOf = (side, own) =>
    messages.map((message, index) => message.side === side && turn(message, index, own));
  const documentsOf = (side) => documents.filter((each) => each.side === side);
  const shared = turnsOf(undefined, view);
  const columns = sides.map((side) => {
    const title = options.sideTitles?.[side] ?? titleOf(side);
    return h(
      "section",
      { class: "gs-side", "data-side": side, "aria-label": title },
      h("bdi", { class: "gs-side-title" }, title),
      documentsOf(side).map((each, index) => source(each, index, false)),
      turnsOf(side, { ...view, given: new Set(view.given) }),
    );
  });
  const root = h(
    "div",
    { class: "gs-transcript" },
    scroller(
      "gs-turns",
      "Messages",
      Object.entries(fields).map(([path, text]) => shownField(path, text)),
      tools.length > 0 && toolDefinitions(tools),
      shared,
      columns.length > 0 && h("div", { class: "gs-pair" }, columns),
    ),
    documentsOf(undefined).length > 0 && sources(documentsOf(undefined)),
  );
  showMark(root, options.marked);
  return h("div", { class: "gs-transcript-frame" }, root);
}

/** The sides of a comparison: a and b, or left and right. Any other conversation has none. */
export function sidesOf({ messages }) {
  return [...new Set(messages.map(({ side }) => side).filter(Boolean))].sort();
}

/** Everything that a note can be on, as `{step, title}`, in order. */
export function partsOf({ messages }) {
  return messages.flatMap((message, index) =>
    stepsOf(message, index).map((step) => {
      const call = message.tool_calls?.[step.tool_call]?.function;
      const who = call ? "Tool call" : (ROLE_NAMES[message.role] ?? "Result");
      const text = call ? call.name : glimpse(message.content).slice(0, 60);
      return { step, title: `${message.side ? titleOf(message.side) : who}: ${text}` };
    }),
  );
}

/** The element of a message or a tool call. */
export function partAt(root, step) {
  const named = (each) => root.querySelector(`[data-step="${stepName(each)}"]`);
  return named(step) ?? named({ ...step, tool_call: 0 });
}

export function stepOf(part) {
  const [message, call] = part.dataset.step.split(":");
  return { message: Number(message), tool_call: call === "" ? null : Number(call) };
}

/** The strip on a part's upper edge. Most parts never need one, so it is made on first use. */
export function tagsOf(part) {
  if (!part.firstChild.matches(".gs-tags")) part.prepend(h("div", { class: "gs-tags" }));
  part.classList.add("gs-tagged");
  return part.firstChild;
}

/** Moves the mark of the first failure, and returns the step that now has it. */
export function showMark(root, marked) {
  let found = null;
  for (const step of root.querySelectorAll(".gs-step")) {
    const isMarked = step.dataset.step === stepName(marked);
    step.classList.toggle("gs-marked", isMarked);
    step.querySelector(".gs-mark")?.setAttribute("aria-pressed", isMarked);
    if (isMarked) found = step;
  }
  // A label from a file may mark a message that has only tool calls.
  if (!found && marked?.tool_call === null) return showMark(root, { ...marked, tool_call: 0 });
  return found;
}

/** Scrolls the messages, and not the page, to a step; by default the marked or reviewed one. */
export function scrollToStep(root, step = null) {
  step ??= root.querySelector(".gs-marked") ?? root.querySelector(".gs-under-review");
  if (!step) return;
  const turns = root.querySelector(".gs-turns");
  const room = Math.max(turns.clientHeight - step.offsetHeight - 24, turns.clientHeight / 4);
  const top = step.getBoundingClientRect().top - turns.getBoundingClientRect().top;
  if (top < 0 || top > room) turns.scrollTop += top - room;
}

/** Scrolls a pane, or the page if the pane is shown whole: down for 1, and up for -1. */
export function scrollPane(root, selector, direction) {
  const own = root.querySelector(selector);
  const pane = own?.scrollHeight > own?.clientHeight ? own : own?.closest("[data-testid=stMain]");
  pane?.scrollBy({ top: direction * pane.clientHeight * 0.8 });
}

/** Opens all the matching folds, or closes them if all are open. */
export function toggleFolds(root, selector) {
  const folds = [...root.querySelectorAll(selector)];
  const open = folds.some((fold) => !fold.open);
  for (const fold of folds) fold.open = open;
  if (open && folds[0]?.matches(".gs-system")) root.querySelector(".gs-turns").scrollTop = 0;
}

/** The replies and tool calls that can be marked, in order. */
export function markableSteps(transcript) {
  return transcript.messages.flatMap((message, index) =>
    isReply(message) ? stepsOf(message, index) : [],
  );
}

export function stepName(step) {
  return step ? `${step.message}:${step.tool_call ?? ""}` : null;
}

function titleOf(side) {
  return side[0].toUpperCase() + side.slice(1);
}

function isReply(message) {
  return message.role === "assistant";
}

function stepsOf(message, index) {
  const calls = (message.tool_calls ?? []).map((_, call) => ({ message: index, tool_call: call }));
  const speaks = message.content.trim() !== "" || calls.length === 0;
  return speaks ? [{ message: index, tool_call: null }, ...calls] : calls;
}

function scroller(kind, label, ...children) {
  return h("div", { class: kind, tabindex: 0, role: "region", "aria-label": label }, children);
}

function turn(message, index, view) {
  if (isReply(message)) return reply(message, index, view);
  const step = stepName({ message: index });
  return h("div", { class: "gs-part", "data-step": step }, otherTurn(message, view));
}

function otherTurn(message, view) {
  if (message.role === "tool") {
    const name = message.name ?? view.toolNames.get(message.tool_call_id);
    return dataFold("gs-result", "Result", name, message.content, view);
  }
  if (message.role === "user") placeholdersIn(message.content).forEach((p) => view.given.add(p));
  if (message.role === "system" && message.content.length > LONGEST_OPEN_PROMPT) {
    const summary = [role(ROLE_NAMES.system), preview(message.content)];
    return fold("gs-system", summary, message.content, () => body(message, view));
  }
  return bubble(message, body(message, view));
}

function reply(message, index, view) {
  const steps = stepsOf(message, index).map((step) => {
    const call = message.tool_calls?.[step.tool_call];
    if (call) view.toolNames.set(call.id, call.function.name);
    const shown = call
      ? dataFold("gs-call", "Tool call", call.function.name, call.function.arguments, view)
      : bubble(message, body(message, view, view.given));
    return markable(step, shown, view);
  });
  const thought = message.reasoning;
  const summary = thought && [role("Reasoning"), preview(thought)];
  return [thought ? fold("gs-reasoning", summary, thought, () => plainText(thought)) : null, steps];
}

function markable(step, shown, view) {
  const underReview = step.message === view.underReview;
  const button = view.onMark && {
    class: "gs-button gs-mark",
    type: "button",
    tabindex: -1,
    onclick: () => view.onMark(step),
  };
  return h(
    "div",
    { class: `gs-part gs-step${underReview ? " gs-under-review" : ""}`, "data-step": stepName(step) },
    h(
      "div",
      { class: "gs-tags" },
      underReview && h("span", { class: "gs-tag gs-review-tag" }, "Under review"),
      button
        ? h("button", button, FIRST_FAILURE)
        : h("span", { class: "gs-tag gs-fail-tag" }, FIRST_FAILURE),
    ),
    shown,
  );
}

const FIRST_FAILURE = "First went wrong here";

function bubble(message, content) {
  const name = message.name
    ? h("bdi", { class: "gs-muted" }, withPlaceholders(message.name))
    : null;
  const count = new Set([...content.querySelectorAll(".gs-not-given")].map((p) => p.textContent))
    .size;
  const note = `${counted(count, "value")} here that the user did not give`;
  return h(
    "div",
    { class: `gs-turn gs-${message.role}` },
    h("div", { class: "gs-turn-head" }, role(ROLE_NAMES[message.role]), name),
    content,
    count > 0 && h("div", { class: "gs-not-given-note" }, note),
  );
}

function body(message, view, given = null) {
  if (message.content.trim() === "") return h("div", { class: "gs-muted" }, "(empty)");
  if (view.plain) return plainText(message.content, given);
  if (message.tree) return markdown(message.tree, given);
  return readableJson(message.content, given);
}

function dataFold(kind, title, name, logged, view) {
  const text = view.plain ? logged : withoutCodes(logged);
  const summary = [
    role(title),
    name ? h("bdi", { class: "gs-tool-name" }, name) : null,
    preview(view.plain ? withoutCodes(text) : text),
  ];
  return fold(kind, summary, text, () => (view.plain ? plainText(text) : readableJson(text)));
}

function toolDefinitions(tools) {
  const names = tools.map((tool) => tool.function?.name ?? tool.name ?? tool.type).join(", ");
  const text = JSON.stringify(tools);
  return fold("gs-system", [role(counted(tools.length, "tool")), preview(names)], text, () =>
    readableJson(text),
  );
}

/** A fold. Until it is opened it holds bare text, which is cheap and which search can find. */
function fold(kind, summary, text, render) {
  const inside = h("div", { class: "gs-fold-body" }, text);
  const details = h("details", { class: `gs-fold ${kind}` }, h("summary", {}, summary), inside);
  details.addEventListener("toggle", () => fill(inside, render()), { once: true });
  return details;
}

function role(name) {
  return h("span", { class: "gs-role" }, name);
}

function preview(text) {
  return h("span", { class: "gs-preview" }, withPlaceholders(glimpse(text) || "(empty)"));
}

/** A field of the metadata that the queue was made to show. */
function shownField(path, text) {
  const value = isJson(text) ? readableJson(text) : plainText(text);
  const caution = PSEUDONYM.test(text) && h("div", { class: "gs-muted" }, OTHER_NAMES);
  const isOpen = text.length <= LONGEST_OPEN_FIELD;
  const summary = h("summary", {}, h("bdi", { class: "gs-role" }, path.replaceAll("_", " ")), preview(text));
  return h("details", { class: "gs-fold gs-shown-field", open: isOpen }, summary, h("div", { class: "gs-fold-body" }, value, caution));
}

function sources(documents) {
  const heading = role(counted(documents.length, "retrieved document"));
  const cards = documents.map((each, index) => source(each, index, true));
  return scroller("gs-sources", "Retrieved documents", heading, cards);
}

function source({ id, title, text }, index, open) {
  return h(
    "details",
    { class: "gs-source", open },
    h(
      "summary",
      {},
      h("span", { class: "gs-source-number" }, `${index + 1}`),
      title ? h("bdi", { class: "gs-source-title" }, withPlaceholders(title)) : null,
      h("bdi", { class: "gs-source-id" }, id),
    ),
    isJson(text) ? readableJson(text) : plainText(text.trim()),
  );
}
