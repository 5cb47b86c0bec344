// Runs before Streamlit does. Without these settings it would look for its server under the
// screen's path and then at the root, and connect only after both had answered.
window.__streamlit = {
  BACKEND_BASE_URL: location.origin,
  HOST_CONFIG: { allowedOrigins: [location.origin], useExternalAuthToken: false },
};

// Every screen shows this, so it is loaded while the server works.
import("./who.js");

// A screen writes its default choices into the address when it opens. That is no step of the
// person's, so it must not cost them a press of Back.
let hasActed = false;
for (const type of ["click", "keydown", "input"]) addEventListener(type, () => (hasActed = true), true);
const pushState = history.pushState.bind(history);
history.pushState = (state, unused, address) => {
  const isStep = hasActed || new URL(address, location.href).pathname !== location.pathname;
  hasActed = false;
  if (isStep) pushState(state, unused, address);
  else history.replaceState(state, unused, address);
};
