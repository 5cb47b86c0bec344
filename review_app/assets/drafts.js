// Keeps each form's unsaved work for as long as the tab is open, and hands it back to the server
// when the form is shown afresh. `widgets/page_memory.py` is the other half.

const KEPT_FIELD = /st-key-gs-kept-(\w+)-(\w+)/;
const TEXT_FIELDS = ":is([data-testid=stTextInput] input, [data-testid=stTextArea] textarea)";
const PRIVATE_FIELD = "private_";
const MAX_DRAFTS = 30;

/** Private drafts and fields may hold personal data, so they never reach the browser's storage. */
const inPage = new Map();
/** Text by draft and field, as typed. The server hears of it only when the field is left. */
const typed = new Map();
const asked = new Set();
let page;

export default function drafts({ data, setTriggerValue }) {
  if (!page) document.addEventListener("input", noteTyping, true);
  page = data;
  const kept = load();
  for (const [name, draft] of kept) if (page.discarded.includes(draft.id)) kept.delete(name);
  const restore = {};
  for (const [name, draft] of Object.entries(page.drafts)) {
    if (page.changed.includes(name) || typed.has(draft.id)) {
      keep(kept, name);
    } else if (kept.has(name) && !asked.has(draft.id)) {
      asked.add(draft.id);
      restore[name] = kept.get(name);
    }
  }
  save(kept);
  if (Object.keys(restore).length) setTriggerValue("restore", restore);
}

function noteTyping({ target }) {
  const holder = target.matches(TEXT_FIELDS) && target.closest("[class*=st-key-gs-kept]");
  const [, id, field] = (holder && KEPT_FIELD.exec(holder.className)) || [];
  const name = Object.keys(page.drafts).find((each) => page.drafts[each].id === id);
  if (!name) return;
  typed.set(id, { ...typed.get(id), [field]: target.value });
  const kept = load();
  keep(kept, name);
  save(kept);
}

/** Keeps only the fields that were edited, so that the others come back with fresh defaults. */
function keep(kept, name) {
  const draft = page.drafts[name];
  const edited = draft.edited.map((field) => [field, draft.values[field]]);
  const values = { ...Object.fromEntries(edited), ...typed.get(draft.id) };
  kept.delete(name);
  kept.set(name, { ...draft, values, edited: Object.keys(values) });
}

function storageKey() {
  return `goldsift:${page.owner}:drafts`;
}

function load() {
  return new Map([...JSON.parse(sessionStorage.getItem(storageKey()) ?? "[]"), ...inPage]);
}

function save(kept) {
  const latest = [...kept].slice(-MAX_DRAFTS);
  inPage.clear();
  for (const [name, each] of latest) inPage.set(name, each);
  const stored = latest.filter(([, each]) => !each.private).map(([name, each]) => [name, storable(each)]);
  try {
    sessionStorage.setItem(storageKey(), JSON.stringify(stored));
  } catch {
    // The storage is full, so only the page keeps them.
    sessionStorage.removeItem(storageKey());
  }
}

/** A draft without what was typed in its private fields, which it lists as `emptied`. */
function storable(draft) {
  const isPrivate = (field) => field.startsWith(PRIVATE_FIELD) && Boolean(draft.values[field]);
  const edited = draft.edited.filter((field) => !isPrivate(field));
  const values = Object.fromEntries(edited.map((field) => [field, draft.values[field]]));
  const emptied = new Set([...(draft.emptied ?? []), ...draft.edited.filter(isPrivate)]);
  return { ...draft, values, edited, emptied: [...emptied] };
}
