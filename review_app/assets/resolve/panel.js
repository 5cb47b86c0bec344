// The right-hand side: who gave which answer to each question, and what each reviewer wrote.
import { h, keyCap } from "../dom.js";
import { keyedAnswers } from "./keys.js";

const STATE_NAMES = {
  unanimous: "Unanimous", accepted: "Accepted", decided: "Decided", same_side: "Same side", split: "Split",
};
const RESERVED = { not_applicable: "Not applicable", cannot_tell: "Cannot tell" };

export function questionRows(session, run) {
  return session.item.questions.map((state, row) => {
    const current = row === session.row;
    const unfolded = current || state.standing === "split";
    const onclick = () => run(() => (session.row = row));
    return h(
      "section",
      { class: `gs-dispute gs-is-${state.standing}`, "aria-current": current && "true", "data-question": state.question.key },
      h(
        "button",
        { class: "gs-dispute-head", type: "button", tabindex: -1, onclick },
        h("bdi", { class: "gs-dispute-prompt" }, state.question.prompt),
        h("span", { class: "gs-standing" }, stateText(session, state, unfolded)),
      ),
      unfolded && choices(session, state, row, run),
      current && state.question.guidance !== "" && h("div", { class: "gs-dispute-aside", dir: "auto" }, state.question.guidance),
      current && state.decisions.map((decision) => earlierDecision(state.question, decision)),
    );
  });
}

export function reviewerCards({ labels, questions }, onShowMark) {
  return labels.map((label) =>
    h(
      "article",
      { class: "gs-opinion" },
      h("bdi", { class: "gs-opinion-name" }, nameOf(label)),
      h("div", { class: "gs-dispute-aside" }, verdictOf(label, questions)),
      [...label.categories, ...label.applied_categories].map((name) => h("bdi", { class: "gs-opinion-category" }, name)),
      label.note ? h("p", { dir: "auto" }, label.note) : h("p", { class: "gs-muted" }, "No note"),
      label.suggested_reply !== "" && h("p", { dir: "auto" }, h("b", {}, "Better reply: "), label.suggested_reply),
      label.criterion !== "" && h("p", { dir: "auto" }, h("b", {}, "Criterion: "), label.criterion),
      label.first_failure &&
        h("button", { class: "gs-button", type: "button", onclick: () => onShowMark(label.first_failure) }, "Show first fault"),
    ),
  );
}

function stateText(session, state, unfolded) {
  const { question } = state;
  const answer = session.answerTo(state);
  const word = session.hasChosen(state) ? "Chosen" : STATE_NAMES[state.standing];
  if (answer) return `${word}: ${wording(question, answer)}`;
  const given = session.item.labels.map((label) => label.answers[question.key]).filter(Boolean);
  return unfolded ? word : `${word}: ${given.join(", ")}`;
}

function choices(session, state, row, run) {
  const { question } = state;
  const buttons = keyedAnswers(question).map(([key, answer]) => {
    const backers = session.item.labels.filter((label) => label.answers[question.key] === answer);
    const attributes = {
      class: `gs-choice gs-${sideOf(question, answer)}${backers.length ? " gs-backed" : ""}`,
      type: "button", tabindex: -1, "aria-pressed": String(session.answerTo(state) === answer),
      onclick: () => run(() => session.choose(answer, row)),
    };
    return h(
      "button",
      attributes,
      h("span", { class: "gs-choice-name" }, row === session.row && key !== wording(question, answer) && keyCap(key), h("bdi", {}, wording(question, answer))),
      backers.map((label) => h("bdi", { class: "gs-backer" }, label.reviewer)),
    );
  });
  const options = question.options.length;
  return [h("div", { class: "gs-choices" }, buttons.slice(0, options)), h("div", { class: "gs-choices gs-minor" }, buttons.slice(options))];
}

function earlierDecision(question, { answer, decided_by: by, decided_at: at, reason }) {
  const day = new Date(at).toLocaleDateString("en", { dateStyle: "medium" });
  return h("div", { class: "gs-decision" }, h("bdi", {}, by), ` chose ${wording(question, answer)} on ${day}. `, h("bdi", {}, reason));
}

function verdictOf(label, questions) {
  if (label.status === "skipped") return "Skipped";
  const failed = questions.filter(({ question }) => sideOf(question, label.answers[question.key]) === "fails");
  return failed.length ? `Failed: ${failed.map(({ question }) => question.key).join(", ")}` : "Failed nothing";
}

function sideOf({ options, passing }, answer) {
  if (passing.length === 0 || !options.includes(answer)) return "neutral";
  return passing.includes(answer) ? "passes" : "fails";
}

function wording(question, answer) {
  if (question.kind === "yes_no" && question.options.includes(answer)) return answer === "yes" ? "Yes" : "No";
  const named = { ...RESERVED, ...question.option_labels };
  return Object.hasOwn(named, answer) ? named[answer] : answer;
}

function nameOf(label) {
  return label.simulated ? `${label.reviewer} (simulated)` : label.reviewer;
}
