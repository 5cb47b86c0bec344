// A table of text. Each row is headed by its first cell.
import { fill, h, rootIn } from "./dom.js";

const SHORT_LIST = 100;

export default function plainTable({ parentElement, data }) {
  const root = rootIn(parentElement, "gs-table");
  const content = (cell) => (cell.address ? h("a", { href: cell.address }, cell.text) : h("bdi", {}, cell));
  const rows = data.rows.map(([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, content(first)),
      rest.map((cell, at) => h("td", { "data-column": data.columns[at + 1] }, content(cell))),
    ),
  );
  const head = h("thead", {}, h("tr", {}, data.columns.map((name) => h("th", { scope: "col" }, name))));
  const table = h("table", { "aria-label": data.title, class: data.columns.length > 3 && "gs-table-wide" }, head, h("tbody", {}, rows));
  fill(root, h("div", { class: rows.length > SHORT_LIST && "gs-table-long", tabindex: 0, role: "group", "aria-label": data.title }, table));
}
