// A table of statistics on an axis from 0 to 1, each with its value and its confidence interval.
import { fill, h, rootIn } from "./dom.js";

const place = (number) => `${100 * Math.min(Math.max(number, 0), 1)}%`;

export default function intervalPlot({ parentElement, data }) {
  const rows = data.rows.map((row) =>
    h(
      "tr",
      { class: row.minor && "gs-plot-minor" },
      h("th", { scope: "row" }, h("bdi", {}, row.name), aside(row.about)),
      row.statistic.value === null && !data.filled
        ? h("td", { colspan: 2, class: "gs-plot-why" }, row.statistic.why)
        : [
            h("td", { class: "gs-plot-drawn" }, row.statistic.value !== null && track(row, data)),
            h("td", { class: "gs-plot-figure", title: row.statistic.why, "data-heading": data.headings?.[0] }, row.figure, aside(row.remark)),
          ],
      row.beside && h("td", { class: "gs-plot-figure", "data-heading": data.headings[1] }, row.beside[0], aside(row.beside[1])),
    ),
  );
  const ticks = data.ticks.map(([at, text]) => placed("gs-plot-tick", at, text));
  const axis = h("tr", { "aria-hidden": "true" }, h("td"), h("td", { class: "gs-plot-drawn" }, h("div", { class: "gs-plot-axis" }, ticks)), h("td"));
  const columns = h("colgroup", {}, ["name", "track", "figure", ...(data.headings ? ["figure"] : [])].map((part) => h("col", { class: `gs-plot-${part}s` })));
  const head = data.headings && h("thead", {}, h("tr", {}, h("td", { colspan: 2 }), data.headings.map((text) => h("th", { scope: "col" }, text))));
  const hasAxis = !data.filled && data.rows.some((row) => row.statistic.value !== null);
  const table = h("table", { class: data.filled ? "gs-plot-filled" : head && "gs-plot-paired", "aria-label": data.title }, columns, head, h("tbody", {}, rows), hasAxis && h("tfoot", {}, axis));
  fill(rootIn(parentElement, "gs-plot"), table);
}

function aside(text) {
  return text !== "" && h("bdi", { class: "gs-plot-aside" }, text);
}

function track({ statistic: { value, low, high }, tone }, { bar, filled }) {
  const band = placed("gs-plot-band", low);
  band.style.right = place(1 - high);
  const mark = filled ? h("span", { class: "gs-plot-fill" }) : placed("gs-plot-dot", value);
  if (filled) mark.style.width = place(value);
  const parts = [band, bar !== null && placed("gs-plot-bar", bar), mark];
  const element = h("div", { class: "gs-plot-track", "aria-hidden": "true" }, parts);
  element.style.setProperty("--tone", `var(--gs-${tone})`);
  return element;
}

function placed(name, at, text) {
  const element = h("span", { class: name }, text);
  element.style.left = place(at);
  return element;
}
