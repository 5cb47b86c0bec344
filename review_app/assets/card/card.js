// The review card's entry point. It puts the parts together and redraws them on every change.
import { h } from "../dom.js";
import { actionsFor } from "./actions.js";
import { ReviewSession } from "./review_session.js";
import { Form } from "./form.js";
import { ignoreSecondClicks, stayUsableOffline } from "./guards.js";
import { listenForKeys } from "./keys.js";
import { Reader } from "./reader.js";
import { emptyState, notices, topBar } from "./status.js";

let mounted = null;

export default function card({ parentElement, data }) {
  // Streamlit calls this again whenever it reconnects, and the card must keep its state.
  const name = JSON.stringify([data.owner, data.facts.first_name, data.facts.made_at]);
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

function startCard({ owner, facts, limits }, signal) {
  const session = new ReviewSession(owner, facts, draw);
  const parts = {};
  const actions = actionsFor(session, parts);
  const reader = new Reader(session, actions, (target) => form.spanNotes.add(target));
  const form = new Form(session, actions, limits, (step) => reader.scrollTo(step));
  const [top, alerts] = [topBar(session, actions), notices(session)];
  const empty = emptyState(session, actions);
  const sides = h("div", { class: "gs-sides", hidden: true }, reader.element, form.element);
  const root = h("div", { class: "gs gs-card" }, top.element, alerts.element, sides, empty.element);
  Object.assign(parts, { root, reader, form });

  const isLoading = () => session.item === null && !session.prefetch.isEmpty;
  const catchUp = listenForKeys(actions, isLoading, signal);
  let shownId = null;

  function draw() {
    if (signal.aborted) return;
    sides.hidden = session.item === null;
    empty.element.hidden = session.item !== null;
    for (const part of [top, alerts, session.item ? form : empty, reader]) part.draw();
    if (shownId === (session.item?.id ?? null)) return;
    shownId = session.item?.id ?? null;
    keepInAddress(facts.queue, shownId);
    if (session.item) queueMicrotask(catchUp);
    if (root.offsetHeight > innerHeight) root.scrollIntoView();
  }

  document.addEventListener("selectionchange", () => reader.offerForSelection(), { signal });
  ignoreSecondClicks(root);
  stayUsableOffline(signal);
  session.start(new URLSearchParams(location.search).get("item"), signal);
  draw();
  return root;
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
