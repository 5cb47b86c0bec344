// The list of keys, the reviewer's earlier items, and the reason for a skip.
import { withPlaceholders } from "../conversation/text.js";
import { fill, h, keyCap } from "../dom.js";
import { button } from "./controls.js";

const SKIP_REASONS = [
  "Outside my knowledge",
  "A language I do not read",
  "The log is broken or incomplete",
];

export function showKeys(root, keyList) {
  const row = ([keys, does]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", { class: "gs-key" }, key)),
    ),
    h("dd", {}, does),
  ];
  const groups = Object.entries(keyList).map(([title, rows]) =>
    h("div", {}, h("b", {}, title), h("dl", {}, rows.map(row))),
  );
  openDialog(root, "Keys", "?", h("div", { class: "gs-key-list" }, groups));
}

export async function showEarlier(root, session) {
  const list = h("div", { class: "gs-earlier", onkeydown: moveInList }, "Loading…");
  const dialog = openDialog(root, "My earlier items", "b", list);
  const row = ({ id, opening, status, failed }) => {
    const outcome = failed ? ["gs-fail", "Failed"] : ["gs-pass", "No failure"];
    const [tone, word] = status === "answered" && failed !== null ? outcome : ["", status];
    const onclick = () => (dialog.close(), session.open(id));
    return button(
      { onclick },
      "",
      h("b", { class: tone }, word),
      h("bdi", {}, withPlaceholders(opening || id)),
    );
  };
  try {
    const items = await session.ask("desk/earlier");
    fill(
      list,
      items.length > 0
        ? items.map(row)
        : "What you answer or skip in this queue will be listed here.",
    );
    list.querySelector("button")?.focus();
  } catch (error) {
    fill(list, error.message);
  }
}

export function askWhySkipped(root, session) {
  if (!session.item || session.feedback) return;
  const { item } = session;
  const skip = (reason) => {
    dialog.close();
    if (session.item?.id === item.id) session.skip(reason);
  };
  // A digit picks a reason only outside the field, so that a typed reason may begin with one.
  const onkeydown = (event) => {
    if (event.repeat || event.isComposing || event.ctrlKey || event.metaKey) return;
    const reason = event.target !== field && SKIP_REASONS[event.key - 1];
    if (reason || (event.key === "Enter" && !event.target.matches("button"))) {
      event.preventDefault();
      skip(reason || field.value);
    } else if (/^\S$/u.test(event.key)) field.focus();
  };
  const field = h("input", {
    class: "gs-field",
    "aria-label": "Reason",
    placeholder: "Or type a reason",
    maxlength: 500,
  });
  const usual = SKIP_REASONS.map((reason, place) =>
    button({ onclick: () => skip(reason) }, "", reason, keyCap(`${place + 1}`)),
  );
  const confirm = button(
    { onclick: () => skip(field.value) },
    "gs-primary",
    "Skip",
    keyCap("Enter"),
  );
  const reasons = h("div", { class: "gs-reasons", tabindex: -1, onkeydown }, usual, field, confirm);
  const dialog = openDialog(root, "Why skip this item?", null, reasons);
  reasons.focus();
}

/** Esc, a click outside it, or the key that opened it closes it. */
function openDialog(root, title, key, content) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    {
      class: "gs-dialog",
      "aria-label": title,
      onclose: () => dialog.remove(),
      onclick: (event) => event.target === dialog && close(),
      onkeydown: (event) => event.key === key && !event.repeat && close(),
    },
    h(
      "div",
      {},
      h(
        "div",
        { class: "gs-dialog-head" },
        h("b", {}, title),
        button({ onclick: close }, "gs-quiet", "Close", keyCap("Esc")),
      ),
      content,
    ),
  );
  root.append(dialog);
  dialog.showModal();
  return dialog;
}

function moveInList(event) {
  const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!side) return;
  event.preventDefault();
  event.target[side]?.focus();
}
