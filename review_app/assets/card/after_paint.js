const HIDDEN_TAB_MS = 300;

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
