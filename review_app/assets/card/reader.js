// The left side of the card, which shows the conversation.
import {
  prefersPlainText,
  renderTranscript,
  scrollPane,
  scrollToStep,
  setPlainText,
  showMark,
  stepName,
  toggleFolds,
} from "../conversation/transcript.js";
import { withPlaceholders } from "../conversation/text.js";
import { fill, h } from "../dom.js";
import { actionButton, afterPaint } from "./controls.js";

export class Reader {
  #transcript = null;
  #mark = null;
  // The next item's elements, built while this one is being read.
  #ready = null;
  #place = h("div", { class: "gs-reading" });
  #about = h("div", { class: "gs-about" });

  constructor(session, actions) {
    this.session = session;
    this.plainButton = actionButton(actions, "m", "Plain text", "gs-quiet");
    this.hideButton = actionButton(actions, "h", "Hide as personal", "gs-hide");
    this.hideButton.hidden = true;
    this.foldButton = actionButton(actions, "e", "Tool calls", "gs-quiet");
    const tools = [this.hideButton, this.foldButton, this.plainButton];
    const bar = h("div", { class: "gs-reader-bar" }, this.#about, tools);
    this.element = h(
      "section",
      { class: "gs-reader", "aria-label": "Conversation" },
      bar,
      this.#place,
    );
  }

  draw() {
    const { item, draft } = this.session;
    if ((item?.transcript ?? null) !== this.#transcript) this.#drawItem(item);
    const mark = stepName(draft?.content.first_failure);
    if (item && mark !== this.#mark) showMark(this.#place, draft.content.first_failure);
    this.#mark = mark;
    if (!this.#ready) afterPaint(() => this.#prepareNext());
  }

  /** What the reviewer has selected within the conversation. */
  selectedText() {
    const selection = getSelection();
    const isInside = [selection.anchorNode, selection.focusNode].every((n) =>
      this.#place.contains(n),
    );
    return isInside && !selection.isCollapsed ? selection.toString().trim() : "";
  }

  scroll(selector, direction) {
    scrollPane(this.#place, selector, direction);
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
    toggleFolds(this.#place, selector);
  }

  togglePlainText() {
    setPlainText(!prefersPlainText());
    this.#drawItem(this.session.item);
  }

  #drawItem(item) {
    const isSameItem = item && this.#place.firstChild?.dataset.itemId === item.id;
    const top = isSameItem && this.#place.querySelector(".gs-turns").scrollTop;
    this.#transcript = item?.transcript ?? null;
    if (!item) return fill(this.#place);
    const conversation = this.#built(item);
    this.#ready = null;
    showMark(conversation, this.session.draft.content.first_failure);
    fill(this.#place, conversation);
    this.#drawBar(item);
    if (isSameItem) this.#place.querySelector(".gs-turns").scrollTop = top;
    else if (conversation.querySelector(".gs-marked, .gs-under-review")) scrollToStep(this.#place);
    else this.#showTopFirst(conversation);
  }

  /** Lays out what is below the window one frame later, so a long conversation appears at once. */
  #showTopFirst(conversation) {
    conversation.classList.add("gs-top-only");
    afterPaint(() => conversation.classList.remove("gs-top-only"));
  }

  #prepareNext() {
    const next = this.session.prefetch.next(this.session.item?.id);
    if (next)
      this.#ready = {
        transcript: next.transcript,
        plain: prefersPlainText(),
        element: this.#built(next),
      };
  }

  #built({ id, transcript, flag_reason: reason }) {
    const ready = this.#ready;
    if (ready?.transcript === transcript && ready.plain === prefersPlainText())
      return ready.element;
    const options = { scope: this.session.facts.scope, onMark: (step) => this.#toggleMark(step) };
    return h(
      "div",
      { class: "gs-conversation", "data-testid": "conversation", "data-item-id": id },
      reason
        ? h("p", { class: "gs-flag" }, h("b", {}, "Flagged: "), withPlaceholders(reason))
        : null,
      renderTranscript(transcript, options),
    );
  }

  #drawBar({ id, transcript }) {
    const scope =
      this.session.facts.scope === "last_reply" ? "the last reply" : "the whole conversation";
    fill(this.#about, h("b", {}, `Judge ${scope}`), h("bdi", { class: "gs-muted", title: id }, id));
    this.plainButton.ariaPressed = prefersPlainText();
    this.foldButton.hidden = !transcript.messages.some((m) => m.tool_calls || m.role === "tool");
  }

  #toggleMark(step) {
    this.session.edit((draft) => {
      const isMarked = stepName(draft.content.first_failure) === stepName(step);
      draft.change({ first_failure: isMarked ? null : step });
    });
  }
}
