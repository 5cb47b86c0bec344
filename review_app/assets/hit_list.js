// Conversations. Each is a link, but a plain click avoids a page load, which would lose the
// typed words.
import { withPlaceholders } from "./conversation/text.js";
import { fill, h, rootIn } from "./dom.js";

export default function hitList({ parentElement, data, setTriggerValue }) {
  const rows = data.hits.map((hit) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setTriggerValue("opened", hit.id);
    };
    return h(
      "a",
      { href: hit.url, onclick },
      h("bdi", { class: "gs-hit-opening" }, withPlaceholders(hit.opening || "(no user message)")),
      h("span", { class: "gs-hit-labelled" }, hit.labelled && "Labelled"),
      h("span", { class: "gs-hit-fact" }, hit.fact),
      h("bdi", { class: "gs-hit-fact", title: hit.id }, hit.id),
      hit.excerpt && h("bdi", { class: "gs-hit-excerpt" }, "… ", hit.excerpt[0], h("mark", {}, hit.excerpt[1]), hit.excerpt[2], " …"),
    );
  });
  fill(rootIn(parentElement, "gs-hits"), rows);
}
