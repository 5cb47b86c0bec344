// Renews the reviewer's leases while they are active, and releases them when they leave.
import { SIGNED_OUT } from "../signed_out.js";

const RENEW_MS = 20_000;
const AWAY_MS = 60_000;
const LOOK_FOR_MORE_MS = 3000;
const STOP_LOOKING_MS = 5 * 60_000;

/** Watches for activity until `signal` is aborted. */
export function watchPresence(prefetch, session, signal) {
  let activeAt = performance.now();
  let isAway = false;
  const onScreen = () => (session.showing() === null ? [] : [session.showing()]);

  const stepAway = () => {
    isAway = true;
    prefetch.release(onScreen());
  };
  const leave = () => prefetch.release(session.hasDraft() ? onScreen() : []);
  const onActivity = () => {
    activeAt = performance.now();
    const due = Math.min(RENEW_MS, (prefetch.leaseSeconds * 1000) / 3);
    if (isAway || activeAt - prefetch.refilledAt > due) prefetch.refill({ trim: true });
    isAway = false;
  };
  const onTick = () => {
    const idle = performance.now() - activeAt;
    if (document.hidden) return;
    if (session.isWaiting() && idle < STOP_LOOKING_MS) prefetch.refill();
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
    if (!prefetch.failure) prefetch.refill();
  };
  addEventListener(SIGNED_OUT, onSignedOut, { signal });
  const timer = setInterval(onTick, LOOK_FOR_MORE_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    prefetch.stop();
    leave();
  });
}
