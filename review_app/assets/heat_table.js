// A table whose cells are shaded by their level. A cell with a `pick` is a button.
import { fill, h, rootIn } from "./dom.js";

const MANY_COLUMNS = 6;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export default function heatTable({ parentElement, data, setTriggerValue }) {
  const root = rootIn(parentElement, "gs-heat");
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.pick;
  const heading = (scope, name) => h("th", { scope }, h("bdi", {}, name));
  const choose = (pick) => setTriggerValue("pick", isSame(pick, data.picked) ? [null, null] : pick);
  const rows = data.rows.map((name, at) =>
    h("tr", {}, heading("row", name), data.cells[at].map((cell) => h("td", {}, cell && drawn(cell, data.picked, choose)))),
  );
  const corner = h("td", { class: "gs-heat-corner" }, data.corner.map((line) => h("bdi", {}, line)));
  const head = h("thead", {}, h("tr", {}, corner, data.columns.map((name) => heading("col", name))));
  const table = h("table", { "aria-label": data.title, class: data.columns.length >= MANY_COLUMNS && "gs-heat-crowded" }, head, h("tbody", {}, rows));
  table.style.minWidth = `${6 + 3 * data.columns.length}em`;
  table.style.maxWidth = `${8 + 9 * data.columns.length}em`;
  const note = data.note !== "" && h("p", { class: "gs-heat-note" }, data.note);
  fill(root, h("p", { class: "gs-heat-heading" }, data.heading), h("div", {}, table), note);
  [...root.querySelectorAll("button")].find((button) => button.dataset.pick === focused)?.focus();
}

function drawn(cell, picked, choose) {
  const asButton = cell.pick !== null && {
    type: "button",
    "data-pick": JSON.stringify(cell.pick),
    "aria-label": cell.title,
    "aria-pressed": String(isSame(cell.pick, picked)),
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
