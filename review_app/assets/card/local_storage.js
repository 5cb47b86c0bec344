// What people type is not redacted yet, so an abandoned draft is deleted.
const DRAFT_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

/** A map that is kept in local storage. Each value has its own key, so two tabs never collide. */
export class LocalStore {
  #prefix;
  #values = new Map();

  constructor(...names) {
    this.#prefix = `goldsift:${names.map(encodeURIComponent).join(":")}:`;
    for (const key of Object.keys(localStorage).sort()) {
      if (!key.startsWith(this.#prefix)) continue;
      this.#values.set(key.slice(this.#prefix.length), JSON.parse(localStorage.getItem(key)));
    }
  }

  get(key) {
    return this.#values.get(key);
  }

  isStored(key) {
    return localStorage.getItem(this.#prefix + key) !== null;
  }

  entries() {
    return [...this.#values];
  }

  values() {
    return [...this.#values.values()];
  }

  set(key, value) {
    this.#values.set(key, value);
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
    } catch {
      // Local storage is full, so the value is kept only in this page.
    }
  }

  delete(key) {
    this.#values.delete(key);
    localStorage.removeItem(this.#prefix + key);
  }
}

/** One person's drafts of a `kind` in a queue, by item. Each says in `keptAt` when it was set. */
export function draftStore(owner, kind, queue) {
  const drafts = new LocalStore(owner, kind, queue);
  for (const [id, { keptAt }] of drafts.entries()) {
    if (Date.now() - keptAt > DRAFT_LIFE_MS) drafts.delete(id);
  }
  return drafts;
}
