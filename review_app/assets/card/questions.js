// The rubric's questions, built once and then updated in place.
import { fill, h, keyCap } from "../dom.js";
import {
  choicesOf,
  hasChoice,
  isAnswer,
  isToggle,
  isTyped,
  mayGrow,
  NO_ANSWERS,
  NOTHING,
  numberWanted,
  passes,
  valueOf,
  wording,
} from "./answers.js";
import { whenChanged } from "./controls.js";

/** Returns `{element, box, draw}` for one question. `box` is where its answer is typed, if it is. */
export function questionRow(session, question, index, longestText) {
  const choices = [...choicesOf(question), ...NO_ANSWERS];
  const inputs = choices.map(({ value, name }) =>
    h("input", {
      type: isToggle(question, value) ? "checkbox" : "radio",
      name: `gs-q${index}`,
      value,
      "aria-label": name,
      onclick: () => session.edit((draft) => draft.choose(index, value)),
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
  const box = isTyped(question) ? answerBox(session, question, index, longestText) : null;
  const team = h("p", { class: "gs-team", hidden: true });
  const goHere = () => session.edit((draft) => draft.goTo(index));
  const isOneOf = !box && question.kind !== "multi";
  const how = mayGrow(question, "1") ? "For 1, press 1 and then Enter." : HOW[question.kind];
  const element = h(
    "div",
    {
      class: `gs-question gs-kind-${question.kind}`,
      role: isOneOf ? "radiogroup" : "group",
      "aria-labelledby": `gs-q${index}`,
    },
    h(
      "div",
      { class: "gs-prompt", id: `gs-q${index}`, dir: "auto", onclick: goHere },
      question.prompt,
    ),
    h("div", { class: "gs-options" }, box, labels),
    Boolean(how) && h("p", { class: "gs-how gs-for-keyboards" }, how),
    team,
    guidance(question),
  );

  const drawTeam = whenChanged(({ isSame, theirs }) => {
    team.hidden = theirs === undefined;
    element.classList.toggle("gs-differs", !team.hidden && !isSame);
    const verdict = isSame ? "Same as the team: " : "The team answered: ";
    fill(team, verdict, !team.hidden && h("b", {}, wording(question, theirs)));
  });
  const draw = () => {
    const { draft, feedback } = session;
    const mine = draft.answerTo(question);
    const isTyping = box && draft.editing === index;
    for (const input of inputs) {
      const checked = !isTyping && hasChoice(question, mine, input.value);
      Object.assign(input, { checked, disabled: !!feedback });
    }
    if (box) {
      const typed = draft.content.answers[question.key] ?? "";
      const text = isTyping || (isAnswer(typed) && typed !== NOTHING) ? typed : "";
      if (box.value !== text) box.value = text;
      box.disabled = !!feedback;
    }
    element.classList.toggle("gs-current", draft.cursor === index && !feedback);
    const theirs = feedback?.team?.[question.key];
    drawTeam({ isSame: agreesWith(question, mine, theirs), theirs });
  };
  return { element, box, draw };
}

export function agreesWith({ kind }, mine, theirs) {
  const areNumbers = kind === "number" && isAnswer(mine) && isAnswer(theirs);
  return areNumbers ? valueOf(mine) === valueOf(theirs) : mine === theirs;
}

const HOW = {
  multi: "Choose all that apply, then press Enter.",
  number: "Type it, or x or c, and press Enter. Esc leaves the box.",
  text: "Press Enter when done. Esc leaves the box, for the card's other keys.",
};

function answerBox(session, question, index, longestText) {
  const isText = question.kind === "text";
  const wanted = numberWanted(question);
  const attributes = {
    class: "gs-field",
    "data-answer-box": question.kind,
    "aria-labelledby": `gs-q${index}`,
    autocomplete: "off",
    oninput: (event) => session.edit((draft) => draft.type(index, event.target.value)),
    onfocus: () => session.draft.cursor === index || session.edit((draft) => draft.goTo(index)),
    onkeydown: (event) => event.key === "Escape" && event.target.blur(),
  };
  // A phone's keypad for numbers has no minus sign.
  const inputmode = question.minimum >= 0 && "decimal";
  return isText
    ? h("textarea", { ...attributes, rows: 2, dir: "auto", maxlength: longestText })
    : h("input", { ...attributes, inputmode, maxlength: 20, placeholder: wanted.replace("a", "A") });
}

function toneOf(question, value) {
  const passed = passes(question, value);
  if (passed !== null) return passed ? "gs-pass" : "gs-fail";
  return isAnswer(value) ? "" : "gs-no-answer";
}

function guidance(question) {
  const examples = question.examples.map(({ answer, text }) => {
    const given = h("b", { class: toneOf(question, answer) }, `${wording(question, answer)}: `);
    return h("p", { dir: "auto" }, given, text);
  });
  const text = question.guidance || (examples.length ? null : "This question has no guidance.");
  return h("div", { class: "gs-guidance" }, text && h("p", { dir: "auto" }, text), examples);
}
