// The right side of the card: the rubric, the reviewer's explanation and the buttons.
import { fill, h, keyCap } from "../dom.js";
import { bestOf } from "./answers.js";
import { categoryPicker } from "./categories.js";
import { actionButton, afterPaint, button, whenChanged } from "./controls.js";
import { agreesWith, questionRow } from "./questions.js";
import { spanNoteList } from "./span_notes.js";

const GUIDANCE_SETTING = "goldsift:guidance";

export class Form {
  #drawn = { draft: null, cursor: 0 };
  #remark = h("p", { class: "gs-remark", role: "status" });

  /** `showStep` brings a message of the conversation into view. */
  constructor(session, actions, limits, showStep) {
    this.session = session;
    this.rows = session.facts.rubric.questions.map((question, index) =>
      questionRow(session, question, index, limits.note),
    );
    this.categories = categoryPicker(session, limits.category, () => this.submit());
    this.spanNotes = spanNoteList(session, limits, showStep);
    this.fields = {
      categories: this.categories.field,
      note: this.#textBox("note", "What you noticed", limits.note),
      suggested_reply: this.#textBox("suggested_reply", "What it should have said", limits.note),
      criterion: this.#textBox("criterion", "What any good reply does", limits.criterion),
    };
    this.guidanceButton = actionButton(actions, "g", "Guidance", "gs-quiet");
    this.markButton = actionButton(actions, "f", "Mark first failure", "gs-quiet");
    this.submitButton = actionButton(actions, "Enter", "Submit", "gs-primary");
    this.element = this.#build(actions);
    this.#showGuidance(localStorage.getItem(GUIDANCE_SETTING) === "true");
  }

  draw() {
    const { draft, feedback } = this.session;
    if (draft !== this.#drawn.draft) this.#startItem();
    for (const row of this.rows) row.draw();
    this.categories.draw();
    this.spanNotes.draw();
    for (const name of ["note", "suggested_reply", "criterion"]) {
      if (this.fields[name].value !== draft.content[name])
        this.fields[name].value = draft.content[name];
    }
    this.explanation.disabled = feedback !== null;
    this.markButton.setAttribute("aria-pressed", draft.content.first_failure !== null);
    this.submitButton.classList.toggle("gs-primary", feedback !== null || draft.gap() === null);
    this.#drawWords({ ...this.#remarkNow(), submit: feedback ? "Next" : "Submit" });
    const [hasMoved, isNewItem] = [draft.cursor !== this.#drawn.cursor, draft !== this.#drawn.draft];
    this.#drawn = { draft, cursor: draft.cursor };
    if (hasMoved) {
      this.#reveal(this.rows[draft.cursor]?.element, isNewItem);
      this.#followWithFocus(isNewItem);
    }
  }

  /** Ends an answer that takes several keys, or else submits. */
  goOn() {
    const { session } = this;
    if (session.feedback || !session.draft?.isComposing) return this.submit();
    let problem;
    session.edit((draft) => (problem = draft.confirm()));
    if (problem) session.say(problem, true);
  }

  /** Starts a number with a digit that was pressed outside its box. */
  typeDigit(digit) {
    const { session } = this;
    const { cursor, editing } = session.draft;
    const { box } = this.rows[cursor];
    session.edit((draft) => draft.type(cursor, (editing === cursor ? box.value : "") + digit));
    box.focus();
  }

  submit() {
    const { session } = this;
    if (!session.item || session.feedback || this.categories.confirm())
      return this.focus(session.submit()?.place);
    session.say("Choose the kind of failure that you began to type, or clear that box.", true);
    this.focus("categories");
  }

  focus(place) {
    if (this.session.item) (this.fields[place] ?? this.rows[place]?.box)?.focus();
  }

  toggleGuidance() {
    const shown = !this.element.classList.contains("gs-with-guidance");
    localStorage.setItem(GUIDANCE_SETTING, shown);
    this.#showGuidance(shown);
    this.#reveal(this.rows[this.session.draft?.cursor]?.element);
  }

  #build(actions) {
    const labelled = (name, text, key) =>
      h(
        "div",
        { class: "gs-labelled" },
        h("label", { for: `gs-${name}` }, text, keyCap(key)),
        this.fields[name],
      );
    this.explanation = h(
      "fieldset",
      {
        class: "gs-explanation",
        onkeydown: (event) => event.key === "Escape" && event.target.blur(),
      },
      this.categories.element,
      labelled("note", "Note", "t"),
      labelled("suggested_reply", "Better reply", "r"),
      labelled("criterion", "Criterion", "o"),
      this.spanNotes.elements,
    );
    this.body = h(
      "div",
      { class: "gs-form-body" },
      this.rows.map((row) => row.element),
      this.explanation,
    );
    const { questions } = this.session.facts.rubric;
    const buttons = [
      actionButton(actions, "u", "Undo"),
      actionButton(actions, "s", "Skip"),
      questions.some((each) => each.passing.length > 0 && bestOf(each)) &&
        actionButton(actions, "a", "Pass the rest"),
      this.submitButton,
    ];
    const tools = [
      this.guidanceButton,
      this.markButton,
      actionButton(actions, "w", "Skip with reason", "gs-quiet"),
    ];
    return h(
      "section",
      { class: "gs-form", "aria-label": "Your answers" },
      h("div", { class: "gs-form-bar" }, tools),
      this.body,
      h("div", { class: "gs-form-foot" }, this.#remark, h("div", { class: "gs-buttons" }, buttons)),
    );
  }

  #textBox(name, placeholder, maxlength) {
    const oninput = (event) =>
      this.session.edit((draft) => draft.change({ [name]: event.target.value }));
    return h("textarea", {
      class: "gs-field",
      id: `gs-${name}`,
      rows: 1,
      dir: "auto",
      placeholder,
      maxlength,
      oninput,
    });
  }

  /** Resets the form. A text box that kept the focus would swallow the next item's keys. */
  #startItem() {
    if (this.element.contains(document.activeElement)) document.activeElement.blur();
    if (this.#drawn.cursor === this.session.draft.cursor) this.#drawn.cursor = null;
  }

  /** Typed letters must go to the current question's box. As keys, they would skip or undo. */
  #followWithFocus(isNewItem) {
    const { draft } = this.session;
    const box = this.rows[draft.cursor]?.box;
    const focused = document.activeElement;
    if (focused !== box && focused?.matches("[data-answer-box]")) focused.blur();
    // A phone's keyboard would cover a conversation that has not been read yet.
    const waits = isNewItem && (!draft.isComposing || !matchMedia("(hover: hover)").matches);
    if (!box || box === focused || waits) return;
    box.focus({ preventScroll: true });
    if (draft.question.kind === "number") box.select();
  }

  #remarkNow() {
    const { remark, feedback, isRevisit, item, draft, outbox } = this.session;
    if (remark) return remark;
    if (feedback?.team) {
      const compared = draft.rubric.questions.filter(({ key }) => Object.hasOwn(feedback.team, key));
      const same = compared.filter((q) => agreesWith(q, draft.answerTo(q), feedback.team[q.key]));
      return { text: `You and the team agree on ${same.length} of ${compared.length}.` };
    }
    if (feedback)
      return { text: outbox.failure ? "The team's answers cannot be fetched." : "Comparing…" };
    if (item.my_label && item.my_status === null)
      return { text: "It was flagged again after you answered. These are your earlier answers." };
    const did = item.my_status === "skipped" ? "skipped" : "answered";
    return isRevisit ? { text: `You ${did} this earlier.`, mayLeave: true } : { text: "" };
  }

  #drawWords = whenChanged(({ text, isWarning, mayLeave, submit }) => {
    const onclick = () => this.session.leaveRevisit();
    fill(
      this.#remark,
      text,
      mayLeave && button({ onclick }, "gs-link", "Leave it as it is", keyCap("l")),
    );
    this.#remark.classList.toggle("gs-warning", Boolean(isWarning));
    this.submitButton.firstChild.textContent = submit;
  });

  #showGuidance(shown) {
    this.element.classList.toggle("gs-with-guidance", shown);
    this.guidanceButton.setAttribute("aria-pressed", shown);
  }

  /** Scrolls the form to an element. It moves the page only to follow the keys within an item. */
  #reveal(element, isNewItem = false) {
    afterPaint(() => {
      const followsKeys = !isNewItem && matchMedia("(hover: hover)").matches;
      if (followsKeys || this.body.scrollHeight > this.body.clientHeight)
        element?.scrollIntoView({ block: "nearest" });
    });
  }
}
