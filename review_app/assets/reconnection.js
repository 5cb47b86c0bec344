// Streamlit reconnects without running the screen. If its session was lost, the next click would
// then go to a session that knows none of the screen's callbacks, fragments or downloads.

const STATE = "data-test-connection-state";
const STREAMLIT_FIELD = ":is(.stTextInput, .stTextArea, .stNumberInput) :is(input, textarea)";

let runScreen;

/** Calls `run` after each reconnection, and tells it whether a click was under way at the loss. */
export function onReconnection(run) {
  if (!runScreen) watch(document.querySelector(`[${STATE}]`));
  runScreen = run;
}

function watch(app) {
  let wasBusy = null;
  let typedIn = null;
  addEventListener("input", ({ target }) => (typedIn = target), true);
  new MutationObserver(() => {
    if (app.getAttribute(STATE) !== "CONNECTED") {
      wasBusy ??= app.getAttribute("data-test-script-state") !== "notRunning";
    } else if (wasBusy !== null) {
      sendTypedText();
      if (typedIn?.matches(STREAMLIT_FIELD) && document.activeElement === document.body) {
        typedIn.focus({ preventScroll: true });
      }
      runScreen(wasBusy);
      wasBusy = null;
    }
  }).observe(app, { attributeFilter: [STATE] });
}

/**
 * A field sends its text when it is left, but one that the loss disabled never hears of that. All
 * are told, because a person can type before this script has loaded. An unchanged one sends nothing.
 */
function sendTypedText() {
  for (const field of document.querySelectorAll(STREAMLIT_FIELD)) {
    field.dispatchEvent(new FocusEvent("focusout", { bubbles: true }));
  }
}
