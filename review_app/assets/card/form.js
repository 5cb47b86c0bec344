// The right side of the card: the rubric, the reviewer's explanation and the buttons.
import { fill, h, keyCap } from "../dom.js";
import { categoryPicker } from "./categories.js";
import { actionButton, afterPaint, button, whenChanged } from "./controls.js";
import { questionRow } from "./questions.js";

const GUIDANCE_SETTING = "goldsift:guidance";

export class Form {
  #drawn = { draft: null, cursor: 0 };
  #remark = h("p", { class: "gs-remark", role: "status" });

  constructor(session, actions, limits) {
    this.session = session;
    this.rows = session.facts.rubric.questions.map((question, index) =>
      questionRow(session, question, index),
    );
    this.categories = categoryPicker(session, limits.category, () => actions.Enter());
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
    for (const name of ["note", "suggested_reply", "criterion"]) {
      if (this.fields[name].value !== draft.content[name])
        this.fields[name].value = draft.content[name];
    }
    this.explanation.disabled = feedback !== null;
    this.markButton.setAttribute("aria-pressed", draft.content.first_failure !== null);
    this.submitButton.classList.toggle("gs-primary", feedback !== null || draft.gap() === null);
    this.#drawWords({ ...this.#remarkNow(), submit: feedback ? "Next" : "Submit" });
    if (draft.cursor !== this.#drawn.cursor)
      this.#reveal(this.rows[draft.cursor]?.element, draft !== this.#drawn.draft);
    this.#drawn = { draft, cursor: draft.cursor };
  }

  submit() {
    const { session } = this;
    if (!session.item || session.feedback || this.categories.confirm())
      return this.focus(session.submit()?.place);
    session.say("Choose the kind of failure that you began to type, or clear that box.", true);
    this.focus("categories");
  }

  focus(place) {
    if (this.session.item) this.fields[place]?.focus();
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
    );
    this.body = h(
      "div",
      { class: "gs-form-body" },
      this.rows.map((row) => row.element),
      this.explanation,
    );
    const buttons = [
      actionButton(actions, "u", "Undo"),
      actionButton(actions, "s", "Skip"),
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

  #remarkNow() {
    const { remark, feedback, isRevisit, item, draft, outbox } = this.session;
    if (remark) return remark;
    if (feedback?.team) {
      const compared = Object.entries(feedback.team);
      const same = compared.filter(([key, answer]) => draft.content.answers[key] === answer);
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
