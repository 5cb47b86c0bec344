// A card for each queue. Each step is a link, but a plain click avoids a page load.
import { fill, h, rootIn } from "./dom.js";

export default function queueList({ parentElement, data, setTriggerValue }) {
  const link = ({ label, address }) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setTriggerValue("followed", address);
    };
    return h("a", { href: address, onclick }, label);
  };
  const cards = data.queues.map(({ name, badges, share, progress, advice, steps }) =>
    h(
      "section",
      { "aria-label": name },
      h("div", { class: "gs-queue-name" }, h("h2", {}, h("bdi", {}, name)), badges.map((text) => h("span", {}, text))),
      h("label", {}, progress, h("progress", { value: share })),
      h("div", { class: "gs-queue-advice gs-muted" }, advice),
      h("div", { class: "gs-queue-steps" }, steps.map(link)),
    ),
  );
  fill(rootIn(parentElement, "gs-queues"), cards);
}
