// The rubric's questions, built once and then updated in place.
import { fill, h, keyCap } from "../dom.js";
import { whenChanged } from "./controls.js";
import { digitsOf, fails } from "./draft.js";

const NO_ANSWERS = [
  { value: "not_applicable", label: "N/A", name: "Not applicable", key: "x" },
  { value: "cannot_tell", label: "Cannot tell", key: "c" },
];

/** Returns `{element, draw}` for one question. */
export function questionRow(session, question, index) {
  const choices = [...optionsOf(question), ...NO_ANSWERS];
  const pick = (value) => session.edit((draft) => draft.answer(index, value));
  const inputs = choices.map(({ value, name }) =>
    h("input", {
      type: "radio",
      name: `gs-q${index}`,
      value,
      "aria-label": name,
      onclick: () => pick(value),
    }),
  );
  const labels = choices.map(({ value, label, key }, place) =>
    h(
      "label",
      { class: `gs-option ${toneOf(question, value)}` },
      inputs[place],
      h("span", { dir: "auto" }, label),
      keyCap(key),
    ),
  );
  const team = h("p", { class: "gs-team", hidden: true });
  const goHere = () => session.edit((draft) => (draft.cursor = index));
  const element = h(
    "div",
    { class: "gs-question", role: "radiogroup", "aria-labelledby": `gs-q${index}` },
    h(
      "div",
      { class: "gs-prompt", id: `gs-q${index}`, dir: "auto", onclick: goHere },
      question.prompt,
    ),
    h("div", { class: "gs-options" }, labels),
    team,
    guidance(question, choices),
  );

  const drawTeam = whenChanged(({ mine, theirs }) => {
    team.hidden = theirs === undefined;
    element.classList.toggle("gs-differs", !team.hidden && mine !== theirs);
    const verdict = mine === theirs ? "Same as the team: " : "The team answered: ";
    fill(team, verdict, h("b", {}, choices.find(({ value }) => value === theirs)?.label ?? theirs));
  });
  const draw = () => {
    const { draft, feedback } = session;
    const mine = draft.answerTo(question);
    for (const input of inputs)
      Object.assign(input, { checked: input.value === mine, disabled: !!feedback });
    element.classList.toggle("gs-current", draft.cursor === index && !feedback);
    drawTeam({ mine, theirs: feedback?.team?.[question.key] });
  };
  return { element, draw };
}

function optionsOf(question) {
  const digits = digitsOf(question);
  return question.options.map((value, place) => ({
    value,
    label:
      question.option_labels[value] ?? (question.kind === "yes_no" ? ["Yes", "No"][place] : value),
    key: question.kind === "yes_no" ? value[0] : digits[place],
  }));
}

function toneOf(question, value) {
  if (question.passing.includes(value)) return "gs-pass";
  if (fails(question, value)) return "gs-fail";
  return question.options.includes(value) ? "" : "gs-no-answer";
}

function guidance(question, choices) {
  const examples = question.examples.map(({ answer, text }) => {
    const { label } = choices.find(({ value }) => value === answer);
    return h("p", { dir: "auto" }, h("b", { class: toneOf(question, answer) }, `${label}: `), text);
  });
  const text = question.guidance || (examples.length ? null : "This question has no guidance.");
  return h("div", { class: "gs-guidance" }, text && h("p", { dir: "auto" }, text), examples);
}
