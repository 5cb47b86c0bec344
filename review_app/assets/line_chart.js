// Lines over time. Places are shares of the plot's width and height. Only the lines and bands are
// SVG, which is stretched, so text and dots keep their size at any width.
import { fill, h, rootIn } from "./dom.js";

const TONES = ["blue", "gold"];

export default function lineChart({ parentElement, data }) {
  const levels = data.levels.map(([y, text]) => placed(h("div", { class: "gs-lines-level", "aria-hidden": "true" }, h("span", {}, text)), 0, y));
  const legend = data.lines.map(({ name }, at) => toned(h("span", { class: "gs-lines-name" }, name), at));
  const lines = data.lines.map(({ name, points }, at) => toned(h("div", { role: "group", "aria-label": name }, drawing(points), marks(points), points.map(dot)), at));
  const ends = h("div", { class: "gs-lines-ends", "aria-hidden": "true" }, data.ends.map((text) => h("span", {}, text)));
  const figure = h("figure", { "aria-label": data.title }, h("figcaption", {}, legend), h("div", { class: "gs-lines-plot" }, levels, lines), ends);
  figure.style.setProperty("--gutter", `${Math.max(...data.levels.map(([, text]) => text.length)) + 2}ch`);
  fill(rootIn(parentElement, "gs-lines"), figure);
}

function drawing(points) {
  const path = (pairs) => pairs.map(([x, y]) => `${x},${1 - y}`).join(" ");
  const edge = (end) => points.filter(({ band }) => band).map(({ x, band }) => [x, band[end]]);
  const picture = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" });
  picture.append(
    svg("polygon", { points: path([...edge(0), ...edge(1).reverse()]) }),
    svg("polyline", { points: path(points.filter(({ y }) => y !== null).map(({ x, y }) => [x, y])) }),
  );
  return picture;
}

function dot({ x, y, said, symbol }) {
  const element = h("span", { class: symbol ? "gs-lines-symbol" : "gs-lines-dot", role: "img", title: said }, symbol?.[0]);
  if (symbol) element.style.color = `var(--gs-${symbol[1]})`;
  return placed(element, x, y ?? 0);
}

/** A label ends at its line, and takes at most the room back to the mark before. */
function marks(points) {
  const marked = points.filter(({ mark }) => mark);
  return marked.map(({ x, mark }, at) => {
    const from = marked[at - 1]?.x ?? 0;
    const element = placed(h("div", { class: "gs-lines-mark", title: mark }, h("span", {}, mark)), from, 0);
    element.style.width = `${100 * (x - from)}%`;
    return element;
  });
}

function placed(element, x, y) {
  Object.assign(element.style, { left: `${100 * x}%`, bottom: `${100 * y}%` });
  return element;
}

function toned(element, at) {
  element.style.setProperty("--tone", `var(--gs-${TONES[at]})`);
  return element;
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
