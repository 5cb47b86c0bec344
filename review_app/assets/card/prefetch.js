// The items that the card has prefetched, and the reviewer's leases on them.
import { call } from "../server.js";

const RETRY_MS = 1000;

export class Prefetch {
  /** Why the last refill failed, if it did. */
  failure = null;
  /** Whether the server last said that no items are left. */
  isEmpty = false;
  leaseSeconds = Infinity;
  refilledAt = 0;
  #items = new Map();
  #leased = [];
  #spare = [];
  #finished = new Set();
  #busy = false;
  #again = false;
  #timer;

  /** `session` is the `ReviewSession`. Its `onRefill` is called after every refill. */
  constructor(owner, queue, session) {
    Object.assign(this, { owner, queue, session });
  }

  /** The first prefetched item that is not `other`. Unleased spares are used only when offline. */
  next(other = null) {
    const offline = this.failure?.kind === "unreachable";
    const ids = offline ? [...this.#leased, ...this.#spare] : this.#leased;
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
    this.#leased = [item.id, ...this.#leased.filter((id) => id !== item.id)];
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
    this.session.onRefill(news);
  }

  /** Releases every lease, except on `keep` and on items whose labels are still being sent. */
  release(keep) {
    const body = { queue: this.queue, keep: [...keep, ...this.session.unsaved()] };
    this.#spare = [...this.#leased.filter((id) => !keep.includes(id)), ...this.#spare];
    this.#leased = this.#leased.filter((id) => keep.includes(id));
    // If this fails, the leases expire by themselves.
    call(this.owner, "desk/release", body, { keepalive: true }).catch(() => {});
  }

  stop() {
    this.stopped = true;
    clearTimeout(this.#timer);
  }

  async #ask(trim) {
    const showing = this.session.showing();
    const unsaved = this.session.unsaved();
    // A finished item that comes back, as after a new flag, has changed since it was fetched.
    const have = [...this.#items.keys()].filter((id) => !this.#finished.has(id));
    const request = { showing, unsaved, have, trim };
    const visit = this.session.visit();
    const saved = [...this.#finished].filter((id) => !unsaved.includes(id));
    this.refilledAt = performance.now();
    try {
      const answer = await call(this.owner, "desk/hand", { queue: this.queue, hand: request });
      this.#take(answer);
      // A finished item that is leased again needs another answer.
      for (const id of saved) if (answer.held.includes(id)) this.#finished.delete(id);
      const isLost =
        visit !== null && visit === this.session.visit() && !answer.held.includes(showing);
      return { session: answer.desk, isLost, items: answer.items };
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
    this.#leased = held;
    this.#spare = spare;
    this.failure = null;
    this.isEmpty = held.length === 0;
    this.leaseSeconds = hold_seconds;
  }
}
