// What the card says about the queue: progress, unsaved labels, problems and the empty state.
import { counted, fill, h } from "../dom.js";
import { signInAddress } from "../signed_out.js";
import { actionButton, button, whenChanged } from "./controls.js";

/** Each of these returns `{element, draw}`. */
export function topBar(session, actions) {
  const meter = h("progress", { "aria-label": "Your progress" });
  const counts = h("span", { class: "gs-counts", "data-testid": "progress" });
  const saving = h("span", { class: "gs-saving", "data-testid": "save-state" });
  const { queue, kind, reviewer } = session.facts;
  const element = h(
    "div",
    { class: "gs-top" },
    h("div", { class: "gs-title", role: "heading", "aria-level": 1, title: queue }, queue),
    kind === "practice" && h("span", { class: "gs-badge" }, "Practice"),
    h("span", { class: "gs-reviewer" }, "as ", h("bdi", {}, reviewer)),
    meter,
    counts,
    saving,
    actionButton(actions, "b", "Earlier", "gs-quiet"),
    actionButton(actions, "?", "Keys", "gs-quiet gs-for-keyboards"),
  );
  const draw = () => {
    const { done, skipped, left, median_seconds: pace } = session.progress;
    Object.assign(meter, { max: Math.max(done + skipped + left, 1), value: done + skipped });
    const parts = [
      `${done} done`,
      skipped > 0 && `${skipped} skipped`,
      `${left} left`,
      paceOf(pace, left),
    ];
    counts.textContent = parts.filter(Boolean).join(" · ");
    const unsaved =
      session.outbox.waiting().length + session.outbox.problems().filter((p) => !p.late).length;
    saving.textContent = unsaved > 0 ? `${unsaved} unsaved` : "All saved";
    saving.dataset.state = unsaved === 0 ? "saved" : session.outbox.failure ? "stuck" : "saving";
  };
  return { element, draw };
}

export function notices(session) {
  const element = h("div", { class: "gs-notices", role: "alert" });
  const drawAll = whenChanged(({ trouble, problems }) => {
    const remedies = {
      "someone-else": button({ onclick: () => location.reload() }, "", "Reload"),
      "signed-out": button({ onclick: () => location.assign(signInAddress()) }, "", "Sign in again"),
    };
    const first = trouble && notice(trouble.text, remedies[trouble.kind]);
    fill(
      element,
      first,
      problems.map((problem) => problemNotice(session, problem)),
    );
  });
  return {
    element,
    draw: () => drawAll({ trouble: troubleOf(session), problems: session.outbox.problems() }),
  };
}

export function emptyState(session, actions) {
  const element = h("div", { class: "gs-empty", role: "status" });
  const drawWords = whenChanged(({ title, text, isOver, remark }) => {
    const buttons = [
      !session.facts.closed && actionButton(actions, "u", "Undo the last"),
      actionButton(actions, "b", "My earlier items"),
      h("a", { class: "gs-button gs-primary", href: "/queues" }, "All queues"),
    ];
    element.dataset.testid = isOver ? "finished" : "waiting";
    const lines = [text, remark].filter(Boolean).map((line) => h("p", {}, line));
    fill(
      element,
      h("p", { class: "gs-empty-title" }, title),
      lines,
      isOver && h("div", {}, buttons),
    );
  });
  return { element, draw: () => drawWords({ ...whyEmpty(session), remark: session.remark?.text }) };
}

function whyEmpty({ facts, prefetch, progress, outbox }) {
  const tally = `You answered ${progress.done}${progress.skipped ? ` and skipped ${progress.skipped}` : ""}.`;
  if (facts.closed) return { title: "This queue is closed", text: tally, isOver: true };
  if (prefetch.failure?.isFinal) return { title: "You cannot go on here", text: prefetch.failure.message };
  if (prefetch.failure?.kind === "signed-out") return { title: "Sign in again to go on" };
  if (prefetch.failure)
    return { title: "Waiting for Goldsift", text: "The next item comes as soon as it is back." };
  if (!prefetch.isEmpty) return { title: "Loading…" };
  const unsaved = outbox.waiting().length > 0 ? " Keep this page open until all is saved." : "";
  const others = progress.held_by_others;
  if (others === 0) return { title: "All done", text: tally + unsaved, isOver: true };
  const text = `${tally} Other reviewers have the last ${counted(others, "item")}. Any that they leave will appear here.`;
  return { title: "All done for now", text: text + unsaved, isOver: true };
}

function paceOf(seconds, left) {
  if (seconds === null) return null;
  const minutes = Math.ceil((seconds * left) / 60);
  const each =
    seconds < 90 ? `${Math.max(Math.round(seconds), 1)} s` : `${Math.round(seconds / 60)} min`;
  const rest = minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  return minutes > 0 ? `${each} each, about ${rest} to go` : `${each} each`;
}

function troubleOf({ outbox, prefetch }) {
  const failure = outbox.failure ?? prefetch.failure;
  const kept = "Your answers are kept in this browser";
  const text = {
    unreachable: `Goldsift cannot be reached. ${kept}, and will be saved when it is back.`,
    "signed-out": `You are signed out. ${kept}, and will be saved when you sign in again.`,
    "someone-else": `Goldsift now runs under another name or workspace. ${kept} until yours is back.`,
    faulty: `${failure?.message} ${kept}, and will be sent again.`,
  }[failure?.kind];
  return text ? { kind: failure.kind, text } : null;
}

function problemNotice(session, problem) {
  const { conversation_id: id, status } = problem.label;
  const isHere = problem.queue === session.facts.first_name;
  const what = `Your ${status === "withdrawn" ? "undo" : "answer"} for ${id}${isHere ? "" : ` in ${problem.queue}`}`;
  const text = `${what} ${problem.late ? "came too late" : "was not saved"}. ${problem.problem}`;
  const open = isHere && !problem.late && button({ onclick: () => session.open(id) }, "", "Open it");
  return notice(
    text,
    open,
    button({ onclick: () => session.dismiss(problem) }, "", problem.late ? "Dismiss" : "Discard"),
  );
}

function notice(text, ...buttons) {
  return h("div", { class: "gs-notice" }, h("span", {}, text), buttons);
}
