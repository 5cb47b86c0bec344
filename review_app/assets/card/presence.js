// Keeps the reviewer's holds while they are at the desk, and gives them back when they leave.
import { SIGNED_OUT } from "../signed_out.js";

const RENEW_MS = 20_000;
const AWAY_MS = 60_000;
const LOOK_FOR_MORE_MS = 3000;
const STOP_LOOKING_MS = 5 * 60_000;

/** `desk` gives `showing()`, `hasDraft()` and `isWaiting()`. All of it ends when `signal` does. */
export function watchPresence(hand, desk, signal) {
  let activeAt = performance.now();
  let isAway = false;
  const onScreen = () => (desk.showing() === null ? [] : [desk.showing()]);

  const stepAway = () => {
    isAway = true;
    hand.release(onScreen());
  };
  const leave = () => hand.release(desk.hasDraft() ? onScreen() : []);
  const onActivity = () => {
    activeAt = performance.now();
    const due = Math.min(RENEW_MS, (hand.holdSeconds * 1000) / 3);
    if (isAway || activeAt - hand.refilledAt > due) hand.refill({ trim: true });
    isAway = false;
  };
  const onTick = () => {
    const idle = performance.now() - activeAt;
    if (document.hidden) return;
    if (desk.isWaiting() && idle < STOP_LOOKING_MS) hand.refill();
    else if (idle > AWAY_MS && !isAway) stepAway();
  };

  for (const name of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    addEventListener(name, onActivity, { signal, capture: true, passive: true });
  }
  const onVisibility = () => (document.hidden ? stepAway() : onActivity());
  document.addEventListener("visibilitychange", onVisibility, { signal });
  addEventListener("pagehide", leave, { signal });
  const onSignedOut = (event) => {
    event.preventDefault();
    if (!hand.failure) hand.refill();
  };
  addEventListener(SIGNED_OUT, onSignedOut, { signal });
  const timer = setInterval(onTick, LOOK_FOR_MORE_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    hand.stop();
    leave();
  });
}
