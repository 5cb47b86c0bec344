// Buttons, and helpers that decide when the card is redrawn.
import { h, keyCap } from "../dom.js";

const HIDDEN_TAB_MS = 300;

/** A button that does what a key does, with the key printed on it. */
export function actionButton(actions, key, label, kind = "") {
  const attributes = { "aria-keyshortcuts": key, onclick: (event) => actions[key](event) };
  return button(attributes, kind, h("span", {}, label), keyCap(key));
}

export function button(attributes, kind, ...children) {
  return h("button", { class: `gs-button ${kind}`, type: "button", ...attributes }, children);
}

/** Wraps `draw` to run only when `state` changes, which keeps focus and screen readers stable. */
export function whenChanged(draw) {
  let drawn;
  return (state) => {
    const text = JSON.stringify(state);
    if (text !== drawn) draw(state);
    drawn = text;
  };
}

/** Runs `work` once the reviewer has seen what was just drawn. */
export function afterPaint(work) {
  let isDone = false;
  const once = () => {
    if (!isDone) work();
    isDone = true;
  };
  requestAnimationFrame(() => setTimeout(once));
  // A tab in the background paints nothing.
  setTimeout(once, HIDDEN_TAB_MS);
}
