// What may be answered to each kind of question, and by which key. Both cards go by this.

export const NOTHING = "none";
export const NO_ANSWERS = [
  { value: "not_applicable", label: "N/A", name: "Not applicable", key: "x" },
  { value: "cannot_tell", label: "Cannot tell", key: "c" },
];
const KEYS_BY_PLACE = [..."1234567890+"];
const SEPARATOR = ";";
const NUMBER = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)$/;
// This is a thousand in some countries, and one in others.
const AMBIGUOUS = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const LARGEST = 1e15;

/** A question's own buttons, as `{value, label, key}`. */
export function choicesOf({ kind, options, option_labels: labels }) {
  // The server turns left and right into the sides that it put there.
  const values = kind === "preference" ? ["left", "right", "tie"] : options;
  const isWorded = kind === "preference" || kind === "yes_no";
  const keys = kind === "yes_no" ? ["y", "n"] : digitsOf(values);
  const own = values.map((value, place) => {
    const plain = isWorded ? value[0].toUpperCase() + value.slice(1) : value;
    return { value, label: Object.hasOwn(labels, value) ? labels[value] : plain, key: keys[place] };
  });
  const nothing = { multi: { label: "None", key: "n" }, text: { label: "Nothing", key: "n" } }[kind];
  return nothing ? [...own, { value: NOTHING, ...nothing }] : own;
}

/** The answer that a key stands for. A digit also picks yes or no, and `y` an option named yes. */
export function answerForKey(question, key, begun) {
  if (begun === "1" && key === "0" && mayGrow(question, begun)) return "10";
  const choices = [...choicesOf(question), ...NO_ANSWERS];
  // Most keyboards have + and = on one key.
  const meant = key === "=" ? (question.kind === "preference" ? "3" : "+") : key;
  const word = { y: "yes", n: "no" }[key];
  return (
    choices.find((each) => each.key === meant)?.value ??
    question.options.find((option) => option.toLowerCase() === word) ??
    (question.kind === "yes_no" ? question.options[Number(key) - 1] : undefined)
  );
}

/** Whether a typed answer may be the first digit of another, as 1 is of 10. */
export function mayGrow({ kind, options }, value) {
  return kind !== "multi" && value === "1" && options.includes("10");
}

/** The key beside each option: its own name on a scale such as 0 to 10, else its place. */
function digitsOf(options) {
  if (!options.every((option) => /^(\d|10)$/.test(option))) return KEYS_BY_PLACE;
  return options.map((option) => (option !== "10" ? option : options.includes("0") ? "+" : "0"));
}

export function isTyped({ kind }) {
  return kind === "number" || kind === "text";
}

/** Whether there is an answer that is not N/A or Cannot tell. */
export function isAnswer(answer) {
  return answer !== undefined && !NO_ANSWERS.some(({ value }) => value === answer);
}

/** Whether this button is on, which it is for each chosen option of a `multi` question. */
export function hasChoice({ kind }, answer, value) {
  return answer === value || (kind === "multi" && chosenIn(answer).includes(value));
}

/** The answer after a button was pressed. An option of a `multi` question goes on or off. */
export function withChoice(question, answer, value) {
  if (!isToggle(question, value)) return value;
  const isOn = (option) => chosenIn(answer).includes(option) !== (option === value);
  return question.options.filter(isOn).join(SEPARATOR) || NOTHING;
}

export function isToggle({ kind, options }, value) {
  return kind === "multi" && options.includes(value);
}

/** True if an answer passes, false if it fails, and null if it does neither. */
export function passes(question, answer) {
  const { kind, options, passing } = question;
  if (passing.length === 0 || !isAnswer(answer)) return null;
  if (kind === "multi") return chosenIn(answer).every((option) => passing.includes(option));
  if (kind !== "number") return options.includes(answer) ? passing.includes(answer) : null;
  const [lowest, highest] = passing.map((each) => Number(each.replace(/inf.*/i, "Infinity")));
  return numberProblem(question, answer) ? null : lowest <= valueOf(answer) && valueOf(answer) <= highest;
}

/** What "Pass the rest" answers. Nothing can stand in for a number or a preference. */
export function bestOf({ kind, options, passing }) {
  if (kind === "text") return NOTHING;
  if (kind === "number" || passing.length === 0) return undefined;
  if (kind === "multi") return NOTHING;
  return kind === "scale" ? options.findLast((option) => passing.includes(option)) : passing[0];
}

/** Why a typed number cannot be the answer, if it cannot. */
export function numberProblem(question, typed = "") {
  if (question.kind !== "number" || !isAnswer(typed)) return null;
  const { minimum = -LARGEST + 1, maximum = LARGEST - 1 } = question;
  if (AMBIGUOUS.test(plainNumber(typed))) return "a number with no mark between thousands";
  const fits = NUMBER.test(plainNumber(typed)) && minimum <= valueOf(typed) && valueOf(typed) <= maximum;
  return fits ? null : numberWanted(question);
}

export function numberWanted({ minimum, maximum }) {
  if (minimum === undefined) return maximum === undefined ? "a number" : `a number up to ${maximum}`;
  return `a number from ${minimum} ${maximum === undefined ? "up" : `to ${maximum}`}`;
}

/** An answer as people read it. */
export function wording(question, answer) {
  const choices = [...choicesOf(question), ...NO_ANSWERS];
  const named = (value) => {
    const choice = choices.find((each) => each.value === value);
    return choice?.name ?? choice?.label ?? value;
  };
  const chosen = question.kind === "multi" ? chosenIn(answer) : [];
  return chosen.length > 0 ? chosen.map(named).join(", ") : named(answer);
}

function chosenIn(answer) {
  return isAnswer(answer) && answer !== null && answer !== NOTHING ? answer.split(SEPARATOR) : [];
}

function plainNumber(typed) {
  return typed.normalize("NFKC").trim().replace("\u2212", "-");
}

export function valueOf(typed) {
  return Number(plainNumber(typed).replace(",", "."));
}
