// One item's answers while they are being given.

const BLANK = {
  answers: {},
  categories: [],
  note: "",
  suggested_reply: "",
  criterion: "",
  first_failure: null,
};
export const NO_QUESTION = -1;

/** The digit beside each option: its own name on a scale such as 0 to 4, else its place. */
export function digitsOf({ options }) {
  return options.every((option) => /^\d$/.test(option))
    ? options
    : options.map((_, i) => `${i + 1}`);
}

export function fails({ options, passing }, answer) {
  return passing.length > 0 && options.includes(answer) && !passing.includes(answer);
}

export function contentOf(label) {
  return Object.fromEntries(
    Object.entries(BLANK).map(([name, blank]) => [name, label?.[name] ?? blank]),
  );
}

export class Draft {
  #steps = [];
  #shownAt = performance.now();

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
    return Object.hasOwn(this.content.answers, key) ? this.content.answers[key] : undefined;
  }

  setClock(running) {
    this.earlierSeconds = this.seconds;
    this.#shownAt = running ? performance.now() : null;
  }

  change(fields) {
    this.content = { ...this.content, ...fields };
    this.isTouched = true;
  }

  answer(index, option) {
    this.#record({ [this.rubric.questions[index].key]: option });
    this.cursor = index + 1 < this.rubric.questions.length ? index + 1 : this.#firstUnanswered();
  }

  /** Passes the questions not answered on this visit, except those that have no passing answer. */
  passRest() {
    const isAhead = (index) => this.cursor !== NO_QUESTION && index >= this.cursor;
    const remaining = this.rubric.questions.filter((question, index) => {
      const answer = this.answerTo(question);
      if (question.passing.length === 0 || question.passing.includes(answer)) return false;
      return answer === undefined || (isAhead(index) && !this.given.includes(question.key));
    });
    if (remaining.length > 0)
      this.#record(Object.fromEntries(remaining.map((q) => [q.key, bestOf(q)])));
    this.cursor = this.#firstUnanswered();
  }

  move(by) {
    const count = this.rubric.questions.length;
    const from = this.cursor === NO_QUESTION ? count : this.cursor;
    this.cursor = Math.max(0, Math.min(count - 1, from + by));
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
    Object.assign(this, { cursor: step.cursor, given: step.given });
    return true;
  }

  /** What the draft lacks before it can be submitted, as `{place, message}`, or null. */
  gap() {
    const { questions, require_category_on_failure, require_note_on_failure } = this.rubric;
    const open = this.#firstUnanswered();
    if (open !== NO_QUESTION)
      return { place: open, message: `Question ${open + 1} needs an answer.` };
    if (!questions.some((question) => fails(question, this.answerTo(question)))) return null;
    if (require_category_on_failure && this.content.categories.length === 0) {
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

  #record(answers) {
    this.#steps.push({ answers: this.content.answers, cursor: this.cursor, given: this.given });
    this.given = [...this.given, ...Object.keys(answers)];
    this.change({ answers: { ...this.content.answers, ...answers } });
  }

  #firstUnanswered() {
    return this.rubric.questions.findIndex((question) => this.answerTo(question) === undefined);
  }
}

function bestOf({ kind, options, passing }) {
  return kind === "scale" ? options.findLast((option) => passing.includes(option)) : passing[0];
}
