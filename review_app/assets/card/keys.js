// Turns key presses into actions, wherever the focus is, except while someone is typing.

const TYPING = "textarea, select, [contenteditable], input:not([type=radio], [type=checkbox])";
const TAKES_ENTER = "a, button, summary";
const MAY_REPEAT = new Set(["ArrowUp", "ArrowDown", "PageUp", "PageDown", " "]);
// These keys, if pressed just before the next item arrives, are applied to that item.
const TYPE_AHEAD = /^([\dynaxcs+=]|Enter|ArrowLeft|ArrowRight)$/;
const TYPE_AHEAD_MS = 1000;

/** `actions` maps key names to functions. Returns what to call when an item has arrived. */
export function listenForKeys(actions, isLoading, signal) {
  let cameByTab = false;
  let early = [];
  let acted = null;

  const onKey = (event) => {
    if (event.key === "Tab") cameByTab = true;
    const name = nameOf(event);
    if (!event.repeat) acted = null;
    // A held key must not go on typing in the box that it opened, or pressing a button.
    const isHeld = name === acted || (name === "Enter" && !event.target.matches?.(TYPING));
    if (event.repeat && isHeld && !MAY_REPEAT.has(name)) return event.preventDefault();
    if (!Object.hasOwn(actions, name) || isForThePage(event, name, cameByTab)) return;
    acted = name;
    event.preventDefault();
    event.stopPropagation();
    if (!MAY_REPEAT.has(name)) cameByTab = false;
    // Nor may it answer or submit an item that the reviewer has not seen.
    if (event.repeat && !MAY_REPEAT.has(name)) return;
    if (isLoading() && !["u", "?", "b"].includes(name)) early.push({ name, at: performance.now() });
    else actions[name](event);
  };
  addEventListener("keydown", onKey, { signal, capture: true });
  addEventListener("pointerdown", () => (cameByTab = false), { signal, capture: true });

  return function catchUp() {
    // Replay all the keys or none, since part of a sequence would answer the wrong questions.
    const isFresh = ({ name, at }) =>
      TYPE_AHEAD.test(name) && performance.now() - at < TYPE_AHEAD_MS;
    if (!early.every(isFresh)) early = [];
    while (early.length > 0 && !isLoading()) actions[early.shift().name]({});
  };
}

function isForThePage(event, name, cameByTab) {
  const target = event.composedPath()[0];
  if (event.isComposing || document.querySelector(".gs-dialog[open]")) return true;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return !(name === "Enter" && (target === document.body || target.closest?.(".gs-card")));
  }
  if (target.matches?.(TYPING)) return !target.dataset.answerBox || isForTheBox(event, name, target);
  if (!cameByTab) return false;
  const moves = MAY_REPEAT.has(name) || name.startsWith("Arrow");
  return moves || (name === "Enter" && target.matches?.(TAKES_ENTER));
}

/** An answer's box keeps every letter, since the s of "30s" must not skip the item. */
function isForTheBox({ shiftKey }, name, { dataset, selectionStart, selectionEnd, value }) {
  const isText = dataset.answerBox === "text";
  if (name === "Enter") return isText && shiftKey;
  if (name === "ArrowUp") return isText && selectionStart > 0;
  if (name === "ArrowDown") return isText && selectionEnd < value.length;
  return !name.startsWith("Page");
}

/** Names a key, ignoring Caps Lock. Other alphabets and AZERTY's digits go by its position. */
function nameOf({ key = "", code = "", shiftKey }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  if (key.length !== 1 || key === "?" || (shiftKey && "+=".includes(key))) return key;
  const place = /^Digit(\d)$/.exec(code) ?? (/\p{L}/u.test(key) && /^Key([A-Z])$/.exec(code));
  return place ? place[1].toLowerCase() : key;
}
