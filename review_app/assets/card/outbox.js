// Labels on their way to the server. Each is written down first and sent until it is answered.
import { afterPaint } from "./after_paint.js";
import { call } from "../server.js";
import { Shelf } from "./shelf.js";

const RETRY_MS = 1000;
const RETRY_AFTER_FAULT_MS = 5000;
const LATE =
  "It was kept but does not count, because the queue closed or the item went to someone else first.";
const outboxes = new Map();

/** One for each person and workspace. It goes on sending while other screens are shown. */
export function outboxOf(owner) {
  if (!outboxes.has(owner)) outboxes.set(owner, new Outbox(owner));
  return outboxes.get(owner);
}

/** Tells of "change", and of "receipt" with `{entry, receipt}`. */
class Outbox extends EventTarget {
  /** Why the last attempt left labels waiting, if it did. */
  failure = null;
  #owner;
  #shelf;
  #sending = false;
  #timer;
  #lastStamp = 0;

  constructor(owner) {
    super();
    this.#owner = owner;
    this.#shelf = new Shelf(owner, "outbox");
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (this.waiting().some((entry) => !this.#shelf.isStored(entry.key))) event.preventDefault();
    });
    this.send();
  }

  waiting() {
    return this.#shelf.values().filter((entry) => !entry.problem);
  }

  /** Labels that were refused or came too late. They stay until the reviewer has dealt with them. */
  problems() {
    return this.#shelf.values().filter((entry) => entry.problem);
  }

  /** `was` is the status that this label replaces, for the counts shown meanwhile. */
  add(queue, label, was) {
    // Not `randomUUID`, which browsers withhold from a page served to others without TLS.
    const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#lastStamp = Math.max(Date.now(), this.#lastStamp + 1);
    const entry = {
      key: `${this.#lastStamp}-${id}`,
      queue,
      was,
      label: { ...label, submission_id: id },
    };
    this.problems()
      .filter((each) => sameItem(each, entry))
      .forEach((each) => this.dismiss(each));
    this.#shelf.set(entry.key, entry);
    afterPaint(() => this.send());
    return entry;
  }

  dismiss(entry) {
    this.#shelf.delete(entry.key);
    this.#tell("change");
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    this.failure = await this.#sendWaiting();
    this.#sending = false;
    const pause = this.failure?.kind === "unreachable" ? RETRY_MS : RETRY_AFTER_FAULT_MS;
    if (this.failure) this.#timer = setTimeout(() => this.send(), pause);
    this.#tell("change");
  }

  /** An item's labels go in order, and one that is stuck holds up no other item's. */
  async #sendWaiting() {
    const stuck = [];
    let failure = null;
    for (;;) {
      const entry = this.waiting().find((each) => !stuck.some((other) => sameItem(each, other)));
      if (!entry) return failure;
      try {
        const { queue, label } = entry;
        this.#received(entry, await call(this.#owner, "desk/label", { queue, label }));
      } catch (error) {
        if (error.kind === "refused") this.#setAside({ ...entry, problem: error.message });
        else if (error.kind === "gone") this.#giveUp(entry, error.message);
        else if (error.kind === "faulty") (stuck.push(entry), (failure = error));
        else return error;
      }
    }
  }

  #received(entry, receipt) {
    this.failure = null;
    this.#shelf.delete(entry.key);
    if (receipt.status === "late" && entry.label.status !== "skipped") this.#giveUp(entry, LATE);
    this.#tell("receipt", { entry, receipt });
  }

  /** Nothing can mend it, so only the news is kept and not what the reviewer wrote. */
  #giveUp(entry, problem) {
    const { conversation_id, status } = entry.label;
    this.#setAside({ ...entry, label: { conversation_id, status }, problem, late: true });
  }

  #setAside(entry) {
    const isReplaced = this.waiting().some((each) => sameItem(each, entry) && each.key > entry.key);
    if (isReplaced) this.#shelf.delete(entry.key);
    else this.#shelf.set(entry.key, entry);
    this.#tell("change");
  }

  #tell(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

function sameItem(one, other) {
  return one.queue === other.queue && one.label.conversation_id === other.label.conversation_id;
}
