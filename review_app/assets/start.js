// Runs before Streamlit does, so the frame is laid out once, with its styles.
import "./frame.js";

// Without these settings, Streamlit would look for its server under the screen's path and then at
// the root, and connect only after both had answered.
window.__streamlit = {
  BACKEND_BASE_URL: location.origin,
  HOST_CONFIG: { allowedOrigins: [location.origin], useExternalAuthToken: false },
};

// Streamlit asks for a control's scripts only when it comes to draw it, and each of ours then asks
// for its imports. Those that this screen needed last time are fetched while the server works.
const SCRIPTS = `goldsift-scripts:${location.pathname}`;
const VERSION = [...document.scripts].map(({ src }) => src).join();
const isScript = (address) => address.startsWith(`${location.origin}/`) && address.endsWith(".js");

addEventListener("DOMContentLoaded", () => {
  const [version, ...scripts] = orNothing(() => localStorage.getItem(SCRIPTS).split(" ")) ?? [];
  for (const href of version === VERSION ? scripts.filter(isScript) : []) {
    document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href }));
  }
});

// What is loaded after the first click may belong to another screen.
const noting = new AbortController();
for (const type of ["click", "pagehide"]) addEventListener(type, noteScripts, { capture: true, signal: noting.signal });

function noteScripts() {
  noting.abort();
  const scripts = performance.getEntriesByType("resource").map(({ name }) => name).filter(isScript);
  orNothing(() => localStorage.setItem(SCRIPTS, [VERSION, ...scripts].join(" ")));
}

/** The browser's storage may be empty, full or forbidden, which only costs time. */
function orNothing(attempt) {
  try {
    return attempt();
  } catch {
    return null;
  }
}

// A screen writes its default choices into the address when it opens. That is no step of the
// person's, so it must not cost them a press of Back.
let hasActed = false;
for (const type of ["click", "keydown", "input"]) addEventListener(type, () => (hasActed = true), true);
let hasPushedQuery = false;
addEventListener("popstate", () => (hasPushedQuery = false));
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, address) => {
  const isOtherScreen = new URL(address, location.href).pathname !== location.pathname;
  // To go to another screen, the server sends its query first and then its path. That is one step.
  const isStep = hasActed || (isOtherScreen && !hasPushedQuery);
  hasPushedQuery = hasActed && !isOtherScreen;
  hasActed = false;
  if (isStep) pushState(state, unused, address);
  else history.replaceState(state, unused, address);
};
