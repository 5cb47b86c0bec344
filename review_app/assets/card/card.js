// The review card as Streamlit mounts it: puts the parts together and keeps them drawn.
import { h } from "../dom.js";
import { actionsFor } from "./actions.js";
import { Desk } from "./desk.js";
import { Form } from "./form.js";
import { listenForKeys } from "./keys.js";
import { Reader } from "./reader.js";
import { emptyDesk, notices, topBar } from "./status.js";

const NARROW = matchMedia("(max-width: 860px)");

let mounted = null;

export default function card({ parentElement, data }) {
  // Streamlit calls again whenever it reconnects, and the reviewer must not notice.
  const name = JSON.stringify([data.owner, data.desk.queue]);
  if (mounted?.name !== name) {
    unmount();
    const life = new AbortController();
    mounted = { name, life, root: startCard(data, life.signal) };
  }
  if (mounted.root.parentNode !== parentElement) parentElement.append(mounted.root);
  return () => setTimeout(() => mounted?.root.isConnected || unmount());
}

function unmount() {
  mounted?.life.abort();
  mounted?.root.remove();
  mounted = null;
}

function startCard({ owner, desk: facts, limits }, signal) {
  const desk = new Desk(owner, facts, draw);
  const parts = {};
  const actions = actionsFor(desk, parts);
  const reader = new Reader(desk, actions);
  const form = new Form(desk, actions, limits);
  const [top, alerts, empty] = [topBar(desk, actions), notices(desk), emptyDesk(desk, actions)];
  const sides = h("div", { class: "gs-sides", hidden: true }, reader.element, form.element);
  const root = h("div", { class: "gs gs-card" }, top.element, alerts.element, sides, empty.element);
  Object.assign(parts, { root, reader, form });

  const isLoading = () => desk.item === null && !desk.hand.isEmpty;
  const catchUp = listenForKeys(actions, isLoading, signal);
  let shownId = null;

  function draw() {
    if (signal.aborted) return;
    sides.hidden = desk.item === null;
    empty.element.hidden = desk.item !== null;
    for (const part of [top, alerts, desk.item ? form : empty, reader]) part.draw();
    if (shownId === (desk.item?.id ?? null)) return;
    shownId = desk.item?.id ?? null;
    keepInAddress(facts.queue, shownId);
    if (desk.item) queueMicrotask(catchUp);
    if (NARROW.matches) root.scrollIntoView();
  }

  const offerToHide = () => (reader.hideButton.hidden = reader.selectedText() === "");
  document.addEventListener("selectionchange", offerToHide, { signal });
  stayUsableOffline(signal);
  desk.start(new URLSearchParams(location.search).get("item"), signal);
  draw();
  return root;
}

/** Streamlit's "Connection error" box, which our styles hide, also switches off the page under it. */
function stayUsableOffline(signal) {
  const app = document.getElementById("root");
  const observer = new MutationObserver(() => app.removeAttribute("inert"));
  observer.observe(app, { attributeFilter: ["inert"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

function keepInAddress(queue, item) {
  if (!location.pathname.endsWith("/review")) return;
  try {
    history.replaceState(
      history.state,
      "",
      `?${new URLSearchParams(item ? { queue, item } : { queue })}`,
    );
  } catch {
    // Safari limits how often a page may change its address.
  }
}
