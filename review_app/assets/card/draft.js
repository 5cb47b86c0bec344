// One item's answers while they are being given.
import {
  answerForKey,
  bestOf,
  isAnswer,
  isToggle,
  isTyped,
  mayGrow,
  NOTHING,
  numberProblem,
  passes,
  withChoice,
} from "./answers.js";

const BLANK = {
  answers: {},
  categories: [],
  note: "",
  suggested_reply: "",
  criterion: "",
  first_failure: null,
  span_notes: [],
};
export const NO_QUESTION = -1;

export function contentOf(label) {
  return Object.fromEntries(
    Object.entries(BLANK).map(([name, blank]) => [name, label?.[name] ?? blank]),
  );
}

export class Draft {
  #steps = [];
  #shownAt = performance.now();
  /** The question whose answer takes several keys, from the first of them until Enter. */
  editing = NO_QUESTION;

  /** `kept` is what `toJSON` gave before a reload. Otherwise it starts from `label`, if any. */
  constructor(rubric, label, kept) {
    this.rubric = rubric;
    this.content = contentOf(kept?.content ?? label);
    this.typedCategory = kept?.typedCategory ?? "";
    this.cursor = kept?.cursor ?? 0;
    // The questions answered on this visit, and not filled in from an earlier label.
    this.given = kept?.given ?? [];
    this.earlierSeconds = kept?.seconds ?? 0;
    this.isTouched = Boolean(kept);
  }

  get question() {
    return this.rubric.questions[this.cursor];
  }

  get seconds() {
    const present = this.#shownAt === null ? 0 : (performance.now() - this.#shownAt) / 1000;
    return this.earlierSeconds + present;
  }

  answerTo({ key }) {
    const { answers } = this.content;
    return Object.hasOwn(answers, key) && answers[key].trim() !== "" ? answers[key] : undefined;
  }

  /** Whether Enter ends the current answer, and does not yet submit. */
  get isComposing() {
    const { question } = this;
    if (!question) return false;
    const takesSeveralKeys = isTyped(question) || question.kind === "multi";
    return this.editing === this.cursor || (takesSeveralKeys && !this.answerTo(question));
  }

  /** What is submitted. A box left empty says that there was nothing to write. */
  get label() {
    const texts = this.rubric.questions.filter(({ kind }) => kind === "text");
    const written = Object.fromEntries(texts.map((q) => [q.key, this.answerTo(q) ?? NOTHING]));
    return {
      ...this.content,
      answers: { ...this.content.answers, ...written },
      span_notes: this.#spanNotes(),
      has_written_answers: Object.values(written).some((text) => isAnswer(text) && text !== NOTHING),
    };
  }

  setClock(running) {
    this.earlierSeconds = this.seconds;
    this.#shownAt = running ? performance.now() : null;
  }

  change(fields) {
    this.content = { ...this.content, ...fields };
    this.isTouched = true;
  }

  /** Answers the current question by a key. A 1 that may become 10 waits for the next key. */
  press(key) {
    const { question, cursor } = this;
    const begun = this.editing === cursor ? this.answerTo(question) : undefined;
    const value = answerForKey(question, key, begun);
    if (mayGrow(question, value)) this.type(cursor, value);
    else if (value !== undefined) this.choose(cursor, value);
  }

  choose(index, value) {
    const question = this.rubric.questions[index];
    if (isToggle(question, value)) this.type(index, withChoice(question, this.answerTo(question), value));
    else this.#answer(index, value);
  }

  /** Changes an answer and stays on its question. Undo takes back all such changes at once. */
  type(index, text) {
    const answers = { [this.rubric.questions[index].key]: text };
    this.goTo(index);
    if (this.editing === index) this.change({ answers: { ...this.content.answers, ...answers } });
    else this.#record(answers);
    this.editing = index;
  }

  /** Ends the current answer and moves on, or returns what is wrong with it. */
  confirm() {
    const answer = this.answerTo(this.question);
    // In a number's box, x and c are typed like any letter, and then mean what their keys do.
    const keyed = this.question.kind === "number" && answerForKey(this.question, answer?.toLowerCase());
    const problem = !keyed && this.#problemWith(this.cursor);
    if (problem) return problem;
    if (keyed || answer === undefined) this.#answer(this.cursor, keyed || NOTHING);
    else this.#moveOnFrom(this.cursor);
    return null;
  }

  /** Passes the questions not answered on this visit, except those that have no passing answer. */
  passRest() {
    const isAhead = (index) => this.cursor !== NO_QUESTION && index >= this.cursor;
    const remaining = this.rubric.questions.filter((question, index) => {
      const answer = this.answerTo(question);
      if (bestOf(question) === undefined || passes(question, answer)) return false;
      const mayReplace = question.kind !== "text" && !this.given.includes(question.key);
      return answer === undefined || (isAhead(index) && mayReplace);
    });
    if (remaining.length > 0)
      this.#record(Object.fromEntries(remaining.map((q) => [q.key, bestOf(q)])));
    this.goTo(this.#firstUnanswered());
  }

  goTo(index) {
    if (index !== this.cursor) this.editing = NO_QUESTION;
    this.cursor = index;
  }

  move(by) {
    const count = this.rubric.questions.length;
    const from = this.cursor === NO_QUESTION ? count : this.cursor;
    this.goTo(Math.max(0, Math.min(count - 1, from + by)));
  }

  typeCategory(text) {
    this.typedCategory = text;
    this.isTouched = true;
  }

  toggleCategory(name) {
    const { categories } = this.content;
    const others = categories.filter((each) => each !== name);
    this.change({ categories: others.length < categories.length ? others : [...others, name] });
  }

  /** Takes back the last answer of this visit. False if there is none. */
  stepBack() {
    const step = this.#steps.pop();
    if (!step) return false;
    this.change({ answers: step.answers });
    Object.assign(this, { cursor: step.cursor, given: step.given, editing: NO_QUESTION });
    return true;
  }

  /** What the draft lacks before it can be submitted, as `{place, message}`, or null. */
  gap() {
    const { questions, require_category_on_failure, require_note_on_failure } = this.rubric;
    const said = this.#hasSaidAnything();
    for (const [place, question] of questions.entries()) {
      const mayStayEmpty = question.kind === "text" && said;
      const isOpen = this.answerTo(question) === undefined && !mayStayEmpty;
      const message = isOpen ? `Question ${place + 1} needs an answer.` : this.#problemWith(place);
      if (message) return { place, message };
    }
    if (!questions.some((each) => passes(each, this.answerTo(each)) === false)) return null;
    const categories = [...this.content.categories, ...this.#spanNotes().map((x) => x.category)];
    if (require_category_on_failure && !categories.some(Boolean)) {
      return { place: "categories", message: "Choose a kind of failure first." };
    }
    if (require_note_on_failure && this.content.note.trim() === "") {
      return { place: "note", message: "Say in a note what went wrong." };
    }
    return null;
  }

  toJSON() {
    const { content, typedCategory, cursor, given, seconds } = this;
    return { content, typedCategory, cursor, given, seconds, keptAt: Date.now() };
  }

  #answer(index, value) {
    this.#record({ [this.rubric.questions[index].key]: value });
    this.#moveOnFrom(index);
  }

  #moveOnFrom(index) {
    this.editing = NO_QUESTION;
    this.cursor = index + 1 < this.rubric.questions.length ? index + 1 : this.#firstUnanswered();
  }

  #problemWith(index) {
    const question = this.rubric.questions[index];
    const wanted = numberProblem(question, this.answerTo(question));
    return wanted && `Question ${index + 1} needs ${wanted}.`;
  }

  #hasSaidAnything() {
    const { note, categories } = this.content;
    const hasRemarks = note.trim() !== "" || categories.length + this.#spanNotes().length > 0;
    return hasRemarks || this.rubric.questions.some((question) => this.answerTo(question));
  }

  /** The notes on messages, without those that were started and left empty. */
  #spanNotes() {
    return this.content.span_notes
      .map((each) => ({ ...each, category: storableName(each.category ?? "") || null }))
      .filter(({ quote, note, category }) => quote || note.trim() || category);
  }

  #record(answers) {
    this.#steps.push({ answers: this.content.answers, cursor: this.cursor, given: this.given });
    this.given = [...this.given, ...Object.keys(answers)];
    this.change({ answers: { ...this.content.answers, ...answers } });
  }

  #firstUnanswered() {
    return this.rubric.questions.findIndex((question) => this.answerTo(question) === undefined);
  }
}

/** A category's name cannot hold a semicolon, which separates categories in an answers table. */
export function storableName(typed) {
  return typed.replaceAll(";", ",").replace(/\s+/g, " ").trim();
}
