// Log text as elements. It only ever becomes text nodes.
import { h } from "../dom.js";

const PLACEHOLDER = /(<[A-Z][A-Z_]*_\d+>)/;
const KEPT_TAGS = new Set(
  "p ul ol li em strong code blockquote hr thead tbody tr th td".split(" "),
);
const NOT_GIVEN = "The user did not give this value before this reply.";

export function placeholdersIn(text) {
  return text.split(PLACEHOLDER).filter((_, index) => index % 2 === 1);
}

/** Highlights placeholders in text. Those that are not in `given`, if any, get a warning. */
export function withPlaceholders(text, given = null) {
  return text.split(PLACEHOLDER).map((part, index) => {
    if (index % 2 === 0) return part || null;
    const isNew = given !== null && !given.has(part);
    const kind = isNew ? "gs-placeholder gs-not-given" : "gs-placeholder";
    return h("bdi", { class: kind, title: isNew && NOT_GIVEN }, part);
  });
}

export function plainText(text, given = null) {
  return h("div", { class: "gs-plain", dir: "auto" }, withPlaceholders(text, given));
}

/** Builds elements from the tree that the server's `markdown_tree` made. */
export function markdown(tree, given = null) {
  return h(
    "div",
    { class: "gs-markdown" },
    tree.map((node) => element(node, given)),
  );
}

function element(node, given) {
  if (typeof node === "string") return withPlaceholders(node, given);
  const [tag, { marker, language, align }, ...nodes] = node;
  const children = nodes.map((child) => element(child, given));
  if (tag === "pre") {
    const name = language ? h("div", { class: "gs-language" }, language) : null;
    return h("div", { class: "gs-code" }, name, children);
  }
  if (tag === "table") return h("table", { dir: "auto" }, children);
  // A log's headings are not the page's, so they stay out of its outline.
  if (/^h\d$/.test(tag)) return h("p", { class: "gs-heading", dir: "auto" }, children);
  if (marker) return h("li", {}, h("span", { class: "gs-marker" }, marker), h("div", {}, children));
  const dir = tag === "p" && "auto";
  return h(KEPT_TAGS.has(tag) ? tag : "span", { dir, "data-align": align }, children);
}
