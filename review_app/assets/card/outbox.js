// Labels waiting to be sent. Each stays in local storage until the server has answered it.
import { afterPaint } from "./controls.js";
import { call } from "../server.js";
import { LocalStore } from "./local_storage.js";

const RETRY_MS = 1000;
const RETRY_AFTER_FAULT_MS = 5000;
const LATE =
  "It was kept but does not count, because the queue closed or the item went to someone else first.";
const outboxes = new Map();

/** The outbox of one person in one workspace. It keeps sending while other screens are shown. */
export function outboxOf(owner) {
  if (!outboxes.has(owner)) outboxes.set(owner, new Outbox(owner));
  return outboxes.get(owner);
}

/** Dispatches "change" events, and "receipt" events with `{entry, receipt}`. */
class Outbox extends EventTarget {
  /** Why the last attempt left labels waiting, if it did. */
  failure = null;
  #owner;
  #store;
  #sending = false;
  #timer;
  #lastStamp = 0;

  constructor(owner) {
    super();
    this.#owner = owner;
    this.#store = new LocalStore(owner, "outbox");
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => {
      if (this.waiting().some((entry) => !this.#store.isStored(entry.key))) event.preventDefault();
    });
    this.send();
  }

  waiting() {
    return this.#store.values().filter((entry) => !entry.problem);
  }

  /** Labels that were refused or came too late. They stay until the reviewer has dealt with them. */
  problems() {
    return this.#store.values().filter((entry) => entry.problem);
  }

  /** Queues a label. `was` is the status that it replaces, which the progress counts need. */
  add(queue, label, was) {
    // Browsers do not offer `randomUUID` to a page that is served without TLS.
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
    this.#store.set(entry.key, entry);
    afterPaint(() => this.send());
    return entry;
  }

  dismiss(entry) {
    this.#store.delete(entry.key);
    this.#dispatch("change");
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    this.failure = await this.#sendWaiting();
    this.#sending = false;
    const pause = this.failure?.kind === "unreachable" ? RETRY_MS : RETRY_AFTER_FAULT_MS;
    if (this.failure) this.#timer = setTimeout(() => this.send(), pause);
    this.#dispatch("change");
  }

  /** Sends each item's labels in order. A label that is stuck does not delay other items. */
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
    this.#store.delete(entry.key);
    if (receipt.status === "late" && entry.label.status !== "skipped") this.#giveUp(entry, LATE);
    this.#dispatch("receipt", { entry, receipt });
  }

  /** Records a failure that cannot be fixed, and drops what the reviewer wrote. */
  #giveUp(entry, problem) {
    const { conversation_id, status } = entry.label;
    this.#setAside({ ...entry, label: { conversation_id, status }, problem, late: true });
  }

  #setAside(entry) {
    const isReplaced = this.waiting().some((each) => sameItem(each, entry) && each.key > entry.key);
    if (isReplaced) this.#store.delete(entry.key);
    else this.#store.set(entry.key, entry);
    this.#dispatch("change");
  }

  #dispatch(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

function sameItem(one, other) {
  return one.queue === other.queue && one.label.conversation_id === other.label.conversation_id;
}
