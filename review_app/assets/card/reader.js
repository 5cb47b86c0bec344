// The left side of the card, which shows the conversation.
import { showNotes } from "../conversation/notes.js";
import {
  partAt,
  prefersPlainText,
  renderTranscript,
  scrollPane,
  scrollToStep,
  setPlainText,
  showMark,
  stepName,
  stepOf,
  tagsOf,
  toggleFolds,
} from "../conversation/transcript.js";
import { withPlaceholders } from "../conversation/text.js";
import { fill, h } from "../dom.js";
import { actionButton, afterPaint, button } from "./controls.js";

export class Reader {
  #transcript = null;
  #mark = null;
  #notes = null;
  // The next item's elements, built while this one is being read.
  #ready = null;
  #place = h("div", { class: "gs-reading" });
  #about = h("div", { class: "gs-about" });

  /** `onNote` starts a note on a part of the conversation. */
  constructor(session, actions, onNote) {
    this.session = session;
    this.plainButton = actionButton(actions, "m", "Plain text", "gs-quiet");
    this.hideButton = actionButton(actions, "h", "Hide as personal", "gs-hide");
    this.noteButton = actionButton(actions, "i", "Note on a message", "gs-quiet gs-start-note");
    this.hideButton.hidden = true;
    this.#offerNotes(onNote);
    this.foldButton = actionButton(actions, "e", "Tool calls", "gs-quiet");
    const tools = [this.hideButton, this.noteButton, this.foldButton, this.plainButton];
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
    if (item) this.#drawDraft(draft);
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

  offerForSelection() {
    const isSelected = this.selectedText() !== "";
    this.hideButton.hidden = !isSelected;
    this.noteButton.firstChild.textContent = `Note on ${isSelected ? "these words" : "a message"}`;
  }

  /** The selected words or the last message in view. Null if a selection is not in one message. */
  noteTarget() {
    const quote = this.selectedText();
    if (!quote) return { ...stepOf(this.lastInView(".gs-part")), quote };
    const range = getSelection().getRangeAt(0);
    const parts = [...this.#place.querySelectorAll(".gs-part")];
    const touched = parts.filter((part) => range.intersectsNode(part));
    // A triple click ends at the very start of what follows, which holds none of the words.
    const bare = (text) => text.replace(/\s/g, "").toLowerCase();
    const holding = touched.length > 1 ? touched.filter((part) => bare(part.textContent).includes(bare(quote))) : touched;
    return holding.length > 0 ? { ...stepOf(holding[0]), quote } : null;
  }

  scrollTo(step) {
    scrollToStep(this.#place, partAt(this.#place, step));
  }

  scroll(selector, direction) {
    scrollPane(this.#place, selector, direction);
  }

  scrollToMark() {
    scrollToStep(this.#place);
  }

  lastInView(selector) {
    const parts = [...this.#place.querySelectorAll(selector)];
    const { bottom } = this.#place.getBoundingClientRect();
    return parts.findLast((part) => part.getBoundingClientRect().top < bottom - 20) ?? parts[0];
  }

  toggleFolds(selector) {
    toggleFolds(this.#place, selector);
  }

  togglePlainText() {
    setPlainText(!prefersPlainText());
    this.#drawItem(this.session.item);
    this.draw();
  }

  /** One button follows the pointer, since a long conversation would need hundreds. */
  #offerNotes(onNote) {
    const onclick = () => onNote({ ...stepOf(offer.closest(".gs-part")), quote: "" });
    const offer = button({ onclick, tabindex: -1 }, "gs-add-note", "Add a note");
    this.#place.addEventListener("pointerover", ({ target }) => {
      const part = target.closest(".gs-part");
      if (part && !part.contains(offer)) tagsOf(part).prepend(offer);
    });
  }

  /** Shows which messages have a note, and which side is preferred. */
  #drawDraft(draft) {
    const { span_notes: notes } = draft.content;
    if (notes !== this.#notes && (notes.length > 0 || this.#notes?.length > 0))
      showNotes(this.#place, notes.map((note, at) => ({ ...note, name: `Note ${at + 1}` })));
    this.#notes = notes;
    if (!this.session.compares) return;
    const asked = draft.rubric.questions.filter(({ kind }) => kind === "preference");
    const preferred = asked.length === 1 && draft.answerTo(asked[0]);
    for (const side of this.#place.querySelectorAll(".gs-side"))
      side.classList.toggle("gs-preferred", side.dataset.side === preferred);
  }

  #drawItem(item) {
    const isSameItem = item && this.#place.firstChild?.dataset.itemId === item.id;
    const top = isSameItem && this.#place.querySelector(".gs-turns").scrollTop;
    this.#transcript = item?.transcript ?? null;
    if (!item) return fill(this.#place);
    const conversation = this.#built(item);
    this.#ready = this.#notes = null;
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
    const task = this.session.compares ? "Compare the two sides" : `Judge ${scope}`;
    fill(this.#about, h("b", {}, task), h("bdi", { class: "gs-muted", title: id }, id));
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
