// The sidebar's account link or, without sign-in, the form in which people type their name.
import { fill, h, rootIn } from "./dom.js";
import { styleFrame } from "./frame.js";
import { onReconnection } from "./reconnection.js";
import { watchSession } from "./signed_out.js";

const YEAR_SECONDS = 365 * 24 * 60 * 60;

export default function who({ parentElement, data, setTriggerValue }) {
  styleFrame(data.place);
  watchSession(data);
  onReconnection((wasBusy) => setTriggerValue("reconnected", wasBusy ? "cut off" : "idle"));
  if (!data.signed_in) return nameForm({ parentElement, data });
  const account = h("a", { href: "/account", title: "Your account" }, h("bdi", {}, data.name));
  // The next person at this browser must not find the unsaved forms of this one.
  const onsubmit = () => sessionStorage.clear();
  const row = h(
    "form",
    { class: "gs-who", method: "post", action: "/sign-out", "data-testid": "who", onsubmit },
    h("div", {}, account, h("span", { class: "gs-muted" }, data.role)),
    h("button", { class: "gs-button" }, "Sign out"),
  );
  fill(rootIn(parentElement, "gs-name"), row);
}

function nameForm({ parentElement, data }) {
  const root = rootIn(parentElement, "gs-name");
  if (root.firstChild) return;
  const field = h("input", {
    class: "gs-field",
    id: "gs-name",
    value: data.name,
    maxlength: data.longest,
    dir: "auto",
    autocomplete: "off",
    oninput: () => (button.hidden = field.value === data.name),
  });
  const button = h("button", { class: "gs-button", hidden: true }, "Use this name");
  const onsubmit = (event) => {
    event.preventDefault();
    useName(data.cookie, field.value);
  };
  fill(root, h("form", { onsubmit }, h("label", { for: "gs-name" }, "Your name"), field, button));
}

/** Stores the name in a cookie and reloads, so that the server sees it. An empty name resets it. */
function useName(cookie, typed) {
  const name = typed.replace(/\s+/g, " ").replace(/\p{C}/gu, "").trim();
  const life = name ? YEAR_SECONDS : 0;
  document.cookie = `${cookie}=${encodeURIComponent(name)}; Path=/; Max-Age=${life}; SameSite=Lax`;
  const address = new URL(location.href);
  address.searchParams.delete("item");
  history.replaceState(history.state, "", address);
  location.reload();
}
