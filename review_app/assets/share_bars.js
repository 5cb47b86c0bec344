// Shares as a table of bars on one scale, from none to all, each with its interval.
import { fill, h, rootIn } from "./dom.js";

export default function shareBars({ parentElement, data }) {
  const rows = data.rows.map((row) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("bdi", {}, row.name), row.aside !== "" && h("bdi", { class: "gs-share-aside" }, row.aside)),
      h("td", { class: "gs-share-plot" }, row.share.value !== null && bar(row.share)),
      h("td", { title: row.share.why }, row.wording, h("span", { class: "gs-share-aside" }, row.counts)),
    ),
  );
  fill(rootIn(parentElement, "gs-shares"), h("table", { "aria-label": data.title }, h("tbody", {}, rows)));
}

function bar({ value, low, high }) {
  const percent = (share) => `${100 * share}%`;
  const [filled, interval] = [h("span", { class: "gs-share-bar" }), h("span", { class: "gs-share-interval" })];
  filled.style.width = percent(value);
  Object.assign(interval.style, { left: percent(low), width: percent(high - low) });
  return h("div", { "aria-hidden": "true" }, filled, interval);
}
