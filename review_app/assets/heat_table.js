// A table whose cells are shaded by their level. A cell with a `pick` is a button.
import { fill, h, rootIn } from "./dom.js";

export default function heatTable({ parentElement, data, setStateValue }) {
  const root = rootIn(parentElement, "gs-heat");
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.pick;
  const heading = (scope, name) => h("th", { scope, title: name }, h("bdi", {}, name));
  const choose = (pick) => setStateValue("picked", pick === data.picked ? null : pick);
  const rows = data.rows.map((name, at) =>
    h("tr", {}, heading("row", name), data.cells[at].map((cell) => h("td", {}, cell && drawn(cell, data.picked, choose)))),
  );
  const corner = h("td", { class: "gs-heat-corner" }, data.corner.map((line) => h("bdi", {}, line)));
  const head = h("thead", {}, h("tr", {}, corner, data.columns.map((name) => heading("col", name))));
  const table = h("table", { "aria-label": data.title }, head, h("tbody", {}, rows));
  table.style.minWidth = `${5 + 3 * data.columns.length}em`;
  table.style.maxWidth = `${8 + 9 * data.columns.length}em`;
  fill(root, table);
  [...root.querySelectorAll("button")].find((button) => button.dataset.pick === focused)?.focus();
}

function drawn(cell, picked, choose) {
  const asButton = cell.pick !== null && {
    type: "button",
    "data-pick": cell.pick,
    "aria-label": cell.title,
    "aria-pressed": String(cell.pick === picked),
    onclick: () => choose(cell.pick),
  };
  const element = h(
    asButton ? "button" : "div",
    { class: "gs-heat-cell", title: cell.title, ...asButton },
    cell.text,
    cell.aside !== "" && h("small", {}, cell.aside),
  );
  element.style.setProperty("--tone", `var(--gs-${cell.tone})`);
  element.style.setProperty("--level", `${5 + 40 * cell.level}%`);
  return element;
}
