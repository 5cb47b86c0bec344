// Statistics on one axis from 0 to 1: a dot for each value, and a band for its interval.
import { fill, h, rootIn } from "./dom.js";

const place = (number) => `${100 * Math.min(Math.max(number, 0), 1)}%`;

export default function intervalPlot({ parentElement, data }) {
  const rows = data.rows.map((row) =>
    h(
      "tr",
      { class: row.minor && "gs-plot-minor" },
      h("th", { scope: "row" }, h("bdi", {}, row.name), aside(row.about)),
      row.statistic.value === null
        ? h("td", { colspan: 2, class: "gs-plot-why" }, row.statistic.why)
        : [h("td", {}, track(row, data.bar)), h("td", { class: "gs-plot-figure" }, row.figure, aside(row.remark))],
    ),
  );
  const ticks = data.ticks.map(([at, text]) => placed("gs-plot-tick", at, text));
  const axis = h("tr", { "aria-hidden": "true" }, h("td"), h("td", {}, h("div", { class: "gs-plot-axis" }, ticks)), h("td"));
  const columns = h("colgroup", {}, ["name", "track", "figure"].map((part) => h("col", { class: `gs-plot-${part}s` })));
  const drawn = data.rows.some((row) => row.statistic.value !== null);
  const table = h("table", { "aria-label": data.title }, columns, h("tbody", {}, rows), drawn && h("tfoot", {}, axis));
  fill(rootIn(parentElement, "gs-plot"), table);
}

function aside(text) {
  return text !== "" && h("bdi", { class: "gs-plot-aside" }, text);
}

function track({ statistic: { value, low, high }, tone }, bar) {
  const band = placed("gs-plot-band", low);
  band.style.right = place(1 - high);
  const parts = [band, bar !== null && placed("gs-plot-bar", bar), placed("gs-plot-dot", value)];
  const element = h("div", { class: "gs-plot-track", "aria-hidden": "true" }, parts);
  element.style.setProperty("--tone", `var(--gs-${tone})`);
  return element;
}

function placed(name, at, text) {
  const element = h("span", { class: name }, text);
  element.style.left = place(at);
  return element;
}
