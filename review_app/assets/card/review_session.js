// A review session: which item of a queue is shown, and what happens when the reviewer finishes it.
import { afterPaint } from "./controls.js";
import { contentOf, Draft } from "./draft.js";
import { Prefetch } from "./prefetch.js";
import { outboxOf } from "./outbox.js";
import { watchPresence } from "./presence.js";
import { call } from "../server.js";
import { draftStore } from "./local_storage.js";

const MAX_UNDOS = 50;
const COUNTED_AS = { answered: "done", skipped: "skipped", withdrawn: "left" };

/** Holds the card's state, and calls `onChange` whenever the card needs to be redrawn. */
export class ReviewSession {
  item = null;
  draft = null;
  /** In a practice queue, after submitting: `{id, team}`, where `team` arrives with the receipt. */
  feedback = null;
  /** A temporary message for the reviewer: `{text, isWarning}`. */
  remark = null;
  #history = [];
  #opening = false;

  constructor(owner, facts, onChange) {
    Object.assign(this, { owner, facts, onChange });
    this.drafts = draftStore(owner, "draft", facts.first_name);
    this.outbox = outboxOf(owner);
    this.prefetch = new Prefetch(owner, facts.queue, this);
  }

  async start(askedId, signal) {
    this.outbox.addEventListener("change", () => this.onChange(), { signal });
    this.outbox.addEventListener("receipt", ({ detail }) => this.#onReceipt(detail), { signal });
    document.addEventListener("visibilitychange", () => this.draft?.setClock(!document.hidden), {
      signal,
    });
    watchPresence(this.prefetch, this, signal);
    if (askedId) await this.open(askedId);
    else this.prefetch.refill();
  }

  /** The server's counts, as they will be once the waiting labels have arrived. */
  get progress() {
    const counts = { ...this.facts.progress };
    for (const { label, was } of this.#waiting()) {
      counts[COUNTED_AS[was] ?? "left"] -= 1;
      counts[COUNTED_AS[label.status]] += 1;
    }
    return { ...counts, done: Math.max(counts.done, 0), left: Math.max(counts.left, 0) };
  }

  get compares() {
    return this.facts.rubric.questions.some(({ kind }) => kind === "preference");
  }

  get isRevisit() {
    return ["answered", "skipped", "late"].includes(this.item?.my_status);
  }

  showing() {
    return this.item && !this.isRevisit ? this.item.id : null;
  }

  /** Identifies this visit to an item. It is null while the server lacks a label for the item. */
  visit() {
    const isAhead = this.#unsent().some(({ label }) => label.conversation_id === this.showing());
    return this.showing() === null || isAhead ? null : this.draft;
  }

  unsaved() {
    const last = new Map(this.#unsent().map(({ label }) => [label.conversation_id, label.status]));
    return [...last.keys()].filter((id) => last.get(id) !== "withdrawn");
  }

  hasDraft() {
    return Boolean(this.draft?.isTouched);
  }

  isWaiting() {
    return this.item === null;
  }

  /** Applies a change to the draft, and saves the draft in local storage. */
  edit(change) {
    if (!this.item || this.feedback) return;
    change(this.draft);
    if (this.draft.isTouched) this.drafts.set(this.item.id, this.draft.toJSON());
    this.say(null);
  }

  say(text, isWarning = false) {
    this.remark = text && { text, isWarning };
    this.onChange();
  }

  /** Submits the draft, or returns what it still lacks. */
  submit() {
    if (this.feedback) return this.#leaveFeedback();
    const gap = this.draft?.gap();
    if (gap) {
      if (typeof gap.place === "number") this.draft.goTo(gap.place);
      this.say(gap.message, true);
    } else if (this.item) {
      const entry = this.#finish("answered", this.draft.label);
      if (this.facts.kind === "practice") this.feedback = { id: entry.key, team: undefined };
      else this.#advance();
      this.say(null);
    }
    return gap;
  }

  skip(reason = this.draft?.content.note) {
    if (!this.item || this.feedback) return;
    this.#finish("skipped", { note: reason });
    this.#advance();
    this.say("Skipped. Press u to take it back.");
  }

  /** Takes back the last answer on this item, or else the last item. */
  async undo() {
    if (this.facts.closed)
      return this.say("This queue is closed, so nothing can be changed.", true);
    if (!this.feedback && this.draft?.stepBack()) return this.edit(() => {});
    const item = this.#history.pop() ?? (await this.#lastFromServer());
    if (!item) return;
    if (this.showing()) this.prefetch.putBack(this.item);
    this.outbox.add(
      this.facts.first_name,
      { conversation_id: item.id, status: "withdrawn" },
      item.my_status,
    );
    item.my_status = "withdrawn";
    this.prefetch.putBack(item);
    this.#show(item);
    this.say("Taken back. Change what you like, then submit again.");
  }

  async open(id) {
    this.#opening = true;
    const item = await this.#fetchItem(id);
    this.#opening = false;
    if (item) {
      if (this.showing()) this.prefetch.putBack(this.item);
      this.#show(item);
    }
    this.prefetch.refill();
    this.onChange();
  }

  /** Returns to the queue, and drops any change to the earlier label. */
  leaveRevisit() {
    if (!this.isRevisit) return;
    this.draft.isTouched = false;
    this.drafts.delete(this.item.id);
    this.prefetch.finish(this.item.id);
    this.#advance();
    this.say(null);
  }

  #advance() {
    this.#show(this.prefetch.next());
    if (this.item) return afterPaint(() => this.prefetch.refill());
    this.prefetch.isEmpty = false;
    this.prefetch.refill();
  }

  dismiss(problem) {
    this.outbox.dismiss(problem);
    this.prefetch.refill();
  }

  ask(path, body = {}) {
    return call(this.owner, path, { queue: this.facts.queue, ...body });
  }

  onRefill({ session, isLost, items = [] }) {
    // While labels are on their way, only their receipts say which of them the counts include.
    const progress = this.#waiting().length > 0 && this.facts.progress;
    if (session) this.facts = { ...session, progress: progress || session.progress };
    const fresh = items.find(({ id }) => id === this.item?.id)?.transcript;
    const differs = fresh && JSON.stringify(fresh) !== JSON.stringify(this.item.transcript);
    if (differs) this.item.transcript = fresh;
    if (isLost) this.#lose();
    if (!this.item && !this.#opening) this.#show(this.prefetch.next());
    this.onChange();
  }

  #show(item) {
    if (this.hasDraft() && !this.feedback) this.drafts.set(this.item.id, this.draft.toJSON());
    this.item = item;
    this.madeAt = this.facts.made_at;
    this.draft = item && new Draft(this.facts.rubric, item.my_label, this.drafts.get(item.id));
    this.feedback = null;
  }

  #finish(status, content) {
    const { item, draft } = this;
    const seconds = Math.round(draft.seconds * 100) / 100;
    const label = { ...content, conversation_id: item.id, status, seconds };
    if (item.flag_reason) label.reasons_seen = item.flag_reason.split("\n\n").length;
    label.queue_made_at = this.madeAt;
    const entry = this.outbox.add(this.facts.first_name, label, item.my_status);
    Object.assign(item, { my_status: status, my_label: contentOf(status === "answered" ? content : draft.content) });
    draft.isTouched = false;
    this.drafts.delete(item.id);
    this.prefetch.finish(item.id);
    this.#history = [...this.#history.filter((each) => each.id !== item.id), item].slice(
      -MAX_UNDOS,
    );
    return entry;
  }

  #leaveFeedback() {
    // A second Enter must not skip the team's answers while they are still being fetched.
    const isOnItsWay = this.#waiting().some((entry) => entry.key === this.feedback.id);
    if (!isOnItsWay || this.outbox.failure) this.#advance();
    this.say(null);
  }

  #lose() {
    const cause = this.facts.closed
      ? "This queue has been closed"
      : "This item no longer needs you";
    if (this.hasDraft())
      return this.say(`${cause}. If you submit, your answers may not count.`, true);
    this.#show(null);
    if (!this.facts.closed) this.say("That item was dealt with while you were away.");
  }

  #onReceipt({ entry, receipt }) {
    if (entry.queue === this.facts.first_name)
      this.facts = { ...this.facts, progress: receipt.progress };
    if (this.feedback?.id === entry.key) this.feedback.team = receipt.team_answers ?? {};
    this.onChange();
  }

  async #fetchItem(id) {
    try {
      const item = await this.ask("desk/item", { conversation_id: id });
      for (const { label, problem } of this.#unsent()) {
        if (label.conversation_id !== id) continue;
        if (label.answers) item.my_label = contentOf(label);
        if (!problem) item.my_status = label.status;
      }
      return item;
    } catch (error) {
      this.say(error.message, true);
      return null;
    }
  }

  /** Asks the server for the last item, which the page has forgotten after a reload. */
  async #lastFromServer() {
    const earlier = await this.ask("desk/earlier").catch(() => []);
    const last = earlier.find(({ status }) => status !== "late");
    if (last && this.#waiting().length === 0) return this.#fetchItem(last.id);
    this.say("There is nothing to undo just now.");
    return null;
  }

  #waiting() {
    return this.#ours(this.outbox.waiting());
  }

  #unsent() {
    return [...this.#ours(this.outbox.problems()).filter(({ late }) => !late), ...this.#waiting()];
  }

  #ours(entries) {
    return entries.filter((entry) => entry.queue === this.facts.first_name);
  }
}
