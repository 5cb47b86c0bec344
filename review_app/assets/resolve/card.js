// The resolving card: the conversation on the left, and the disagreement about it on the right.
import { ignoreSecondClicks, stayUsableOffline } from "../card/guards.js";
import { showNotes } from "../conversation/notes.js";
import { partAt, renderTranscript, scrollToStep, showMark } from "../conversation/transcript.js";
import { counted, fill, h, keyCap, rootIn } from "../dom.js";
import { Keyboard } from "./keys.js";
import { questionRows, reviewerCards } from "./panel.js";
import { Session } from "./session.js";

const HINTS = [["↑↓", "Question"], ["1–9", "Answer"], ["PgDn", "Scroll"], ["d", "Documents"], ["e", "Tool calls"]];
const cards = new WeakMap();

export default function resolvingCard({ parentElement, data }) {
  const root = rootIn(parentElement, "gs-resolve");
  // A rerun of the screen, as after a reconnection, must not lose the person's place or draft.
  if (!cards.has(root)) cards.set(root, new ResolvingCard(root, data));
  const life = new AbortController();
  document.addEventListener("keydown", cards.get(root).keyboard.onKeyDown, { signal: life.signal });
  stayUsableOffline(life.signal);
  return () => life.abort();
}

class ResolvingCard {
  #drawnItem;

  constructor(root, data) {
    this.data = data;
    // The card moves on in the address by itself, so the server may know only an earlier item.
    const asked = new URLSearchParams(location.search);
    const start = (asked.get("queue") === data.queue && asked.get("item")) || data.start;
    this.session = new Session(data, start, () => this.#draw());
    this.reason = h("input", {
      class: "gs-field", id: "gs-reason", dir: "auto", autocomplete: "off",
      placeholder: "Needed to overrule",
      oninput: () => this.session.edit({ reason: this.reason.value }),
    });
    this.bar = h("div", { class: "gs-resolve-bar" });
    this.left = h("div", { class: "gs-resolve-left" });
    this.keyboard = new Keyboard(this.session, this.reason, this.left);
    this.opinions = h("div", { class: "gs-resolve-opinions", tabindex: 0, role: "region", "aria-label": "Answers and notes" });
    this.problem = h("div", { class: "gs-resolve-problem", role: "alert" });
    this.right = h("div", { class: "gs-resolve-right" }, this.opinions, this.#controls());
    fill(root, this.bar, this.problem, h("div", { class: "gs-resolve-body" }, this.left, this.right));
    ignoreSecondClicks(root);
    document.activeElement?.blur();
    this.run(() => this.session.goTo(this.session.position));
  }

  run = (action) => this.keyboard.run(action);

  #controls() {
    return h(
      "div",
      { class: "gs-resolve-controls" },
      h("label", { for: "gs-reason" }, keyCap("r"), "Why", this.reason),
      h("span", { class: "gs-muted" }, HINTS.map(([key, does]) => h("span", {}, keyCap(key), ` ${does}`))),
      this.#button("Enter", "Save and next", () => this.session.save(), { class: "gs-button gs-primary" }),
    );
  }

  #button(key, label, action, attributes = {}) {
    const onclick = (event) => {
      event.currentTarget.blur();
      this.run(action);
    };
    return h("button", { class: "gs-button", type: "button", onclick, ...attributes }, keyCap(key), label);
  }

  #draw() {
    const { session } = this;
    const { item } = session;
    fill(this.bar, this.#navigation());
    fill(this.problem, session.problem);
    this.right.hidden = !item;
    const isNew = item !== this.#drawnItem;
    if (isNew || !item) this.#drawConversation();
    if (!item) return;
    this.reason.value = session.draft.reason;
    const onShowMark = (mark) => scrollToStep(this.left, showMark(this.left, mark));
    const onShowNote = (note) => scrollToStep(this.left, partAt(this.left, note));
    const waiting = item.waiting.length > 0 &&
      h("p", { class: "gs-dispute-aside" }, `This item is short of reviews, so these questions still wait: ${item.waiting.join(", ")}.`);
    fill(this.opinions, questionRows(session, this.run), waiting, h("div", { class: "gs-opinions" }, reviewerCards(item, onShowMark, onShowNote)));
    this.#scroll(isNew);
  }

  /** Where the answers are below the conversation, a new item or a problem is above the window. */
  #scroll(isNew) {
    const isStacked = this.right.offsetTop > this.left.offsetTop;
    if (isStacked && (isNew || this.session.problem)) this.bar.scrollIntoView({ block: "center" });
    else this.opinions.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  }

  #navigation() {
    const { session, data } = this;
    const { position, ids, finished } = session;
    return [
      h("a", { href: data.overview }, "Overview"),
      h("bdi", { class: "gs-resolve-queue" }, data.queue),
      h("span", {}, finished ? "End of the list" : `Item ${position + 1} of ${ids.length}`),
      h("span", { class: "gs-muted gs-resolve-saved", role: "status" }, `${session.saved.size} saved`),
      session.item && h("a", { href: `${data.propose}&${new URLSearchParams({ item: session.id })}` }, "Propose as a golden case"),
      this.#button("u", "Back", () => session.goTo(session.position - 1), { disabled: position === 0 }),
      this.#button("s", "Skip", () => session.goTo(session.position + 1), { disabled: finished }),
    ];
  }

  #drawConversation() {
    const { item, finished, id } = this.session;
    this.#drawnItem = item;
    this.reason.blur();
    if (!item) return fill(this.left, finished && this.#endOfList());
    const marked = item.labels.find((label) => label.first_failure)?.first_failure;
    const transcript = renderTranscript(item.transcript, { scope: item.scope, marked });
    fill(this.left, h("div", { "data-testid": "conversation", "data-item-id": id }, transcript));
    showNotes(this.left, item.labels.flatMap(({ reviewer, span_notes }) => span_notes.map((note) => ({ ...note, name: reviewer }))));
    scrollToStep(this.left);
    const address = new URL(location.href);
    address.searchParams.set("item", id);
    history.replaceState(history.state, "", address);
  }

  #endOfList() {
    const { saved, ids } = this.session;
    const passed = ids.length - saved.size;
    return h(
      "div",
      { class: "gs-resolve-end" },
      h("h2", {}, `You decided ${counted(saved.size, "item")}`),
      passed > 0 && h("p", {}, `You left ${counted(passed, "item")} unchanged.`),
      h("a", { href: this.data.overview }, "See what is left"),
    );
  }
}
