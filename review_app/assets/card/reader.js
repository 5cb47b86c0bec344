// The left side of the card: the conversation, or why there is none.
import {
  prefersPlainText, renderTranscript, scrollToStep, setPlainText, showMark, stepName,
} from "../conversation/transcript.js";
import { withPlaceholders } from "../conversation/text.js";
import { fill, h } from "../dom.js";
import { actionButton } from "./controls.js";

export class Reader {
  #transcript = null;
  #mark = null;
  #place = h("div", { class: "gs-reading" });
  #about = h("div", { class: "gs-about" });

  constructor(desk, actions) {
    this.desk = desk;
    this.plainButton = actionButton(actions, "m", "Plain text", "gs-quiet");
    this.hideButton = actionButton(actions, "h", "Hide as personal", "gs-hide");
    this.hideButton.hidden = true;
    this.foldButton = actionButton(actions, "e", "Tool calls", "gs-quiet");
    const tools = [this.hideButton, this.foldButton, this.plainButton];
    const bar = h("div", { class: "gs-reader-bar" }, this.#about, tools);
    this.element = h("section", { class: "gs-reader", "aria-label": "Conversation" }, bar, this.#place);
  }

  draw() {
    const { item, draft } = this.desk;
    if ((item?.transcript ?? null) !== this.#transcript) this.#drawItem(item);
    const mark = stepName(draft?.content.first_failure);
    if (item && mark !== this.#mark) showMark(this.#place, draft.content.first_failure);
    this.#mark = mark;
  }

  /** What the reviewer has selected within the conversation. */
  selectedText() {
    const selection = getSelection();
    const isInside = [selection.anchorNode, selection.focusNode].every((n) => this.#place.contains(n));
    return isInside && !selection.isCollapsed ? selection.toString().trim() : "";
  }

  scroll(selector, direction) {
    const pane = this.#place.querySelector(selector);
    pane?.scrollBy({ top: direction * pane.clientHeight * 0.8 });
  }

  scrollToMark() {
    scrollToStep(this.#place);
  }

  lastStepInView() {
    const steps = [...this.#place.querySelectorAll(".gs-step")];
    const { bottom } = this.#place.getBoundingClientRect();
    const seen = steps.findLast((step) => step.getBoundingClientRect().top < bottom - 20);
    return (seen ?? steps[0])?.dataset.step;
  }

  toggleFolds(selector) {
    const folds = [...this.#place.querySelectorAll(selector)];
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
    if (open && folds[0]?.matches(".gs-system")) this.#place.querySelector(".gs-turns").scrollTop = 0;
  }

  togglePlainText() {
    setPlainText(!prefersPlainText());
    this.#drawItem(this.desk.item);
  }

  #drawItem(item) {
    const isSameItem = item && this.#place.firstChild?.dataset.itemId === item.id;
    const top = isSameItem && this.#place.querySelector(".gs-turns").scrollTop;
    this.#transcript = item?.transcript ?? null;
    if (!item) return fill(this.#place);
    const marked = this.desk.draft.content.first_failure;
    const options = { scope: this.desk.facts.scope, marked, onMark: (step) => this.#toggleMark(step) };
    const conversation = h(
      "div",
      { class: "gs-conversation", "data-testid": "conversation", "data-item-id": item.id },
      item.flag_reason ? h("p", { class: "gs-flag" }, h("b", {}, "Flagged: "), withPlaceholders(item.flag_reason)) : null,
      renderTranscript(item.transcript, options),
    );
    fill(this.#place, conversation);
    this.#drawBar(item);
    if (isSameItem) this.#place.querySelector(".gs-turns").scrollTop = top;
    else scrollToStep(this.#place);
  }

  #drawBar({ id, transcript }) {
    const scope = this.desk.facts.scope === "last_reply" ? "the last reply" : "the whole conversation";
    fill(this.#about, h("b", {}, `Judge ${scope}`), h("bdi", { class: "gs-muted", title: id }, id));
    this.plainButton.setAttribute("aria-pressed", prefersPlainText());
    this.foldButton.hidden = !transcript.messages.some((m) => m.tool_calls || m.role === "tool");
  }

  #toggleMark(step) {
    this.desk.edit((draft) => {
      const isMarked = stepName(draft.content.first_failure) === stepName(step);
      draft.change({ first_failure: isMarked ? null : step });
    });
  }
}
