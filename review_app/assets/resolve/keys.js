// The resolving card's keys. They are handled in order, so none is lost during a save.
import { answerForKey, mayGrow } from "../card/answers.js";
import { scrollPane, toggleFolds } from "../conversation/transcript.js";

const NAMED_KEYS = ["Enter", "Escape", "Backspace", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown"];

export class Keyboard {
  #waiting = [];
  #busy = false;
  #acted = null;

  /** `reason` is the field for it, and `reading` the element that holds the conversation. */
  constructor(session, reason, reading) {
    Object.assign(this, { session, reason, reading });
  }

  /** Runs an action after the earlier ones. If one fails, those that wait behind it are dropped. */
  async run(action) {
    this.#waiting.push(action);
    if (this.#busy) return;
    this.#busy = true;
    while (this.#waiting.length > 0) {
      if (!(await this.session.attempt(this.#waiting.shift()))) this.#waiting = [];
    }
    this.#busy = false;
  }

  onKeyDown = (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (key.length > 1 && !NAMED_KEYS.includes(key)) return;
    if (!event.repeat) this.#acted = null;
    // A held key must not go on typing in the field that it opened, or pressing a button.
    const isHeld = event.repeat && (key === this.#acted || key === "Enter");
    if (!this.#busy && !isHeld && belongsTo(target, key, this.reason)) return;
    event.preventDefault();
    this.#acted = key;
    if (!event.repeat) this.run(() => this.#press(key));
  };

  #press(key) {
    const { session, reason } = this;
    if (key === "Enter") return session.save();
    if (document.activeElement === reason) return this.#type(key);
    if (session.question?.kind === "number" && /^([\d.,-]|Backspace)$/.test(key)) return session.typeNumber(key);
    const answer = session.question && answerForKey(session.question, key.toLowerCase(), session.begun);
    if (answer) return mayGrow(session.question, answer) ? session.setAnswer(answer) : session.choose(answer);
    switch (key.length === 1 ? key.toLowerCase() : key) {
      case "ArrowDown": return session.moveRow(1);
      case "ArrowUp": return session.moveRow(-1);
      case "s": case "ArrowRight": return session.goTo(session.position + 1);
      case "u": case "ArrowLeft": return session.goTo(session.position - 1);
      case "r": return reason.focus();
      case "PageDown": return scrollPane(this.reading, ".gs-turns", 1);
      case "PageUp": return scrollPane(this.reading, ".gs-turns", -1);
      case "d": return scrollPane(this.reading, ".gs-sources", key === "D" ? -1 : 1);
      case "e": return toggleFolds(this.reading, ".gs-call, .gs-result");
    }
  }

  /** Applies a key that was pressed before the reason's field had the focus. */
  #type(key) {
    const { reason, session } = this;
    if (key === "Escape") reason.blur();
    else if (key === "Backspace") session.edit({ reason: reason.value.slice(0, -1) });
    else if (key.length === 1) session.edit({ reason: reason.value + key });
  }
}

/** Whether the focused element has its own use for the key. */
function belongsTo(target, key, reason) {
  if (target === reason) return key !== "Enter" && key !== "Escape";
  if (target.matches("[data-answer-box]")) return !["Enter", "ArrowUp", "ArrowDown"].includes(key);
  if (target.closest("input, textarea, select, [contenteditable]")) return true;
  if (key === "Enter") return target.matches(":is(a, button, summary):focus-visible");
  const scrolls = key === "ArrowUp" || key === "ArrowDown";
  return key === " " || (scrolls && target.closest(".gs-transcript") !== null);
}
