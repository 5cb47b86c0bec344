// The server closes a page's websocket when its session ends or its role changes. Streamlit would
// retry for ever, or go on showing the old screen.

const STATE = "data-test-connection-state";
const CHECK_MS = 1000;
export const NOT_SIGNED_IN = 401;
/** A screen with unsaved work cancels this event, and shows its own notice instead. */
export const SIGNED_OUT = "goldsift:signed-out";

let shown = null;
let timer;

export function signInAddress() {
  return `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`;
}

/** Checks the session whenever the connection changes. The page was rendered for `person`. */
export function watchSession(person) {
  const app = document.querySelector(`[${STATE}]`);
  if (!shown) {
    new MutationObserver(() => check(app)).observe(app, { attributeFilter: [STATE] });
    // Some browsers keep the live page for Back, whatever its headers say.
    addEventListener("pageshow", (event) => event.persisted && checkUnseen(app));
  }
  shown = person;
}

async function checkUnseen(app) {
  app.style.visibility = "hidden";
  if (!(await check(app))) app.style.visibility = "";
}

/** Resolves to whether the page is being left. */
async function check(app) {
  const answer = await fetch("/api/me").catch(() => null);
  const me = answer?.ok && (await answer.json());
  if (me?.signed_in && (me.name !== shown.name || me.role !== shown.role)) {
    location.reload();
    return true;
  }
  const isOut = answer?.status === NOT_SIGNED_IN;
  if (isOut && dispatchEvent(new Event(SIGNED_OUT, { cancelable: true }))) {
    location.replace(signInAddress());
    return true;
  }
  clearTimeout(timer);
  if (app.getAttribute(STATE) !== "CONNECTED") timer = setTimeout(() => check(app), CHECK_MS);
  return false;
}
