// The items that the card has fetched ahead, and the reviewer's holds on them.
import { call } from "../server.js";

const RETRY_MS = 1000;

export class Hand {
  /** Why the last refill failed, if it did. */
  failure = null;
  /** Whether the server's last word was that nothing more is to be had. */
  isEmpty = false;
  holdSeconds = Infinity;
  refilledAt = 0;
  #items = new Map();
  #held = [];
  #spare = [];
  #finished = new Set();
  #busy = false;
  #again = false;
  #timer;

  /** `card` gives `showing()`, `unsaved()` and `visit()`, and is told `onRefill({desk, isLost, items})`. */
  constructor(owner, queue, card) {
    Object.assign(this, { owner, queue, card });
  }

  /** The first item in hand that is not `other`. */
  next(other = null) {
    const offline = this.failure?.kind === "unreachable";
    const ids = offline ? [...this.#held, ...this.#spare] : this.#held;
    const id = ids.find((each) => each !== other && !this.#finished.has(each));
    return this.#items.get(id) ?? null;
  }

  finish(id) {
    this.#finished.add(id);
  }

  /** Makes an item the next, as after an undo. */
  putBack(item) {
    this.#finished.delete(item.id);
    this.#items.set(item.id, item);
    this.#held = [item.id, ...this.#held.filter((id) => id !== item.id)];
  }

  async refill({ trim = false } = {}) {
    if (this.#busy) return void (this.#again = true);
    this.#busy = true;
    this.#again = false;
    clearTimeout(this.#timer);
    const news = await this.#ask(trim);
    this.#busy = false;
    if (this.stopped) return;
    if (this.failure && !this.failure.isFinal) {
      this.#timer = setTimeout(() => this.refill(), RETRY_MS);
    } else if (this.#again) this.refill();
    this.card.onRefill(news);
  }

  /** Gives back every hold but those on `keep` and on items whose labels are on their way. */
  release(keep) {
    const body = { queue: this.queue, keep: [...keep, ...this.card.unsaved()] };
    this.#spare = [...this.#held.filter((id) => !keep.includes(id)), ...this.#spare];
    this.#held = this.#held.filter((id) => keep.includes(id));
    // Should this fail, the holds run out by themselves.
    call(this.owner, "desk/release", body, { keepalive: true }).catch(() => {});
  }

  stop() {
    this.stopped = true;
    clearTimeout(this.#timer);
  }

  async #ask(trim) {
    const showing = this.card.showing();
    const unsaved = this.card.unsaved();
    const hand = { showing, unsaved, have: [...this.#items.keys()], trim };
    const visit = this.card.visit();
    const saved = [...this.#finished].filter((id) => !unsaved.includes(id));
    this.refilledAt = performance.now();
    try {
      const answer = await call(this.owner, "desk/hand", { queue: this.queue, hand });
      this.#take(answer);
      // Held again though its label was saved or discarded: it is open once more.
      for (const id of saved) if (answer.held.includes(id)) this.#finished.delete(id);
      const isLost =
        visit !== null && visit === this.card.visit() && !answer.held.includes(showing);
      return { desk: answer.desk, isLost, items: answer.items };
    } catch (error) {
      this.failure = error;
      return {};
    }
  }

  #take({ held, spare, items, hold_seconds }) {
    for (const item of items) this.#items.set(item.id, item);
    for (const id of this.#items.keys()) {
      if (!held.includes(id) && !spare.includes(id)) this.#items.delete(id);
    }
    this.#held = held;
    this.#spare = spare;
    this.failure = null;
    this.isEmpty = held.length === 0;
    this.holdSeconds = hold_seconds;
  }
}
