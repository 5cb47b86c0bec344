// What keeps both cards, for reviewing and for resolving, from acting on a slip or freezing.

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 24;

/** Drops the second click of a double click, which would land on an item that nobody has read. */
export function ignoreSecondClicks(root) {
  let lastTap = null;
  let isSecondTap = false;
  // Not every browser counts taps as it counts clicks.
  const onPointerDown = (tap) => {
    isSecondTap =
      tap.pointerType === "touch" &&
      lastTap !== null &&
      tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS &&
      Math.hypot(tap.screenX - lastTap.screenX, tap.screenY - lastTap.screenY) < DOUBLE_TAP_PIXELS;
    lastTap = tap;
  };
  const onClick = (event) => {
    const isSecond = event.detail > 1 || (event.detail === 1 && isSecondTap);
    if (!isSecond || !event.target.closest("a, button, input, label, dialog")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("pointerdown", onPointerDown, { capture: true });
  root.addEventListener("click", onClick, { capture: true });
}

/** Keeps a card usable when Streamlit's hidden "Connection error" box makes the page inert. */
export function stayUsableOffline(signal) {
  const app = document.getElementById("root");
  const observer = new MutationObserver(() => app.removeAttribute("inert"));
  observer.observe(app, { attributeFilter: ["inert"] });
  signal.addEventListener("abort", () => observer.disconnect());
}
