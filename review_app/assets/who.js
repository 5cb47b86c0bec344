// Who is acting, in the sidebar.
import { fill, h, rootIn } from "./dom.js";
import nameForm from "./name_form.js";
import { watchSession } from "./signed_out.js";

export default function who({ parentElement, data }) {
  watchSession(data);
  if (!data.signed_in) return nameForm({ parentElement, data });
  const account = h("a", { href: "/account", title: "Your account" }, h("bdi", {}, data.name));
  const row = h(
    "form",
    { class: "gs-who", method: "post", action: "/sign-out", "data-testid": "who" },
    h("div", {}, account, h("span", { class: "gs-muted" }, data.role)),
    h("button", { class: "gs-button" }, "Sign out"),
  );
  fill(rootIn(parentElement, "gs-name"), row);
}
