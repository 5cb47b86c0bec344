// When a session ends, the server closes the page's websocket, and Streamlit would retry for ever.

const CHECK_MS = 1000;
export const NOT_SIGNED_IN = 401;
/** A screen that holds work cancels this event, and tells its person itself. */
export const SIGNED_OUT = "goldsift:signed-out";

export function signInAddress() {
  return `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
}

async function check() {
  const isCutOff = !document.querySelector('[data-test-connection-state="CONNECTED"]');
  const answer = isCutOff && (await fetch("/api/me").catch(() => null));
  const isOut = answer?.status === NOT_SIGNED_IN;
  if (isOut && dispatchEvent(new Event(SIGNED_OUT, { cancelable: true }))) {
    location.assign(signInAddress());
  } else setTimeout(check, CHECK_MS);
}

setTimeout(check, CHECK_MS);
