// Choosing kinds of failure, and adding one that is not there yet.
import { fill, h, keyCap } from "../dom.js";
import { button, whenChanged } from "./controls.js";
import { storableName } from "./draft.js";

/**
 * Returns `{element, field, draw, confirm}`. `submit` is what Enter does unless a name is typed.
 *
 * A digit may pick a chip or begin a name such as "2FA steps wrong". So it is typed like any other
 * character, and its chip only looks chosen until the reviewer leaves the field or submits.
 */
export function categoryPicker(session, longestName, submit) {
  let highlighted = 0;
  const chips = h("div", { class: "gs-chips", role: "group", "aria-label": "Kinds of failure" });
  const field = h("input", {
    class: "gs-field",
    id: "gs-category",
    placeholder: "Find or add one",
    autocomplete: "off",
    maxlength: longestName,
    dir: "auto",
    onkeydown: onKey,
    oninput: () => {
      highlighted = 0;
      session.edit((draft) => draft.typeCategory(field.value));
    },
  });

  const typed = () => storableName(session.draft.typedCategory);
  const isTyped = ({ name }) => name.toLowerCase() === typed().toLowerCase();
  const isChosen = ({ name }) => session.draft.content.categories.includes(name);

  function all() {
    const known = session.facts.categories;
    const own = session.draft.content.categories.filter(
      (name) => !known.some((each) => each.name === name),
    );
    return [...known, ...own.map((name) => ({ name }))];
  }

  /** The chips that one or two typed digits stand for. A longer number, such as 429, is a name. */
  function picked() {
    const text = session.draft.typedCategory;
    if (!/^([1-9])(?!\1)[1-9]?$/.test(text) || all().some(isTyped)) return [];
    const found = [...text].map((digit) => all()[digit - 1]);
    return found.every(Boolean) ? found : [];
  }

  const isNaming = () => typed() !== "" && picked().length === 0;

  function offered() {
    if (!isNaming()) return all();
    const found = all().filter(({ name }) => name.toLowerCase().includes(typed().toLowerCase()));
    if (found.some(isTyped)) return [...new Set([...found.filter(isTyped), ...found])];
    return [...found, { name: typed(), isNew: true }];
  }

  function toggle(categories) {
    highlighted = 0;
    session.edit((draft) => {
      draft.typeCategory("");
      for (const { name } of categories) draft.toggleCategory(name);
    });
  }

  /** Adds what is typed to the label. False if only the reviewer can tell what it stands for. */
  function confirm() {
    if (!isNaming()) {
      if (picked().length > 0) toggle(picked());
      return true;
    }
    const meant = offered()[highlighted];
    const isClear = highlighted > 0 || (meant.isNew ? /\p{L}/u.test(typed()) : isTyped(meant));
    if (isClear) toggle(isChosen(meant) ? [] : [meant]);
    return isClear;
  }

  function onKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      if (isNaming()) highlighted = (highlighted + step + offered().length) % offered().length;
      draw();
    } else if (event.key === "Enter") {
      if (!event.repeat) isNaming() ? toggle([offered()[highlighted]]) : submit();
    } else {
      if (["Escape", "Tab"].includes(event.key) && !isNaming()) confirm();
      return;
    }
    event.preventDefault();
  }

  const drawChips = whenChanged(({ categories, isTyping, highlighted }) => {
    const onclick = (category) => {
      const others = picked().filter(({ name }) => name !== category.name);
      toggle(others.length < picked().length ? others : [...others, category]);
    };
    const chip = (category, place) =>
      button(
        { title: category.description || null, tabindex: -1, onclick: () => onclick(category) },
        isTyping && place === highlighted ? "gs-chip gs-highlighted" : "gs-chip",
        h("bdi", {}, category.isNew ? `Add “${category.name}”` : category.name),
        !isTyping && place < 9 && keyCap(`${place + 1}`),
      );
    fill(chips, categories.map(chip));
  });

  function draw() {
    if (field.value !== session.draft.typedCategory) field.value = session.draft.typedCategory;
    const categories = offered();
    if (!isNaming() || highlighted >= categories.length) highlighted = 0;
    drawChips({ categories, isTyping: isNaming(), highlighted });
    const flipped = picked().map(({ name }) => name);
    categories.forEach((category, place) => {
      const isPressed = isChosen(category) !== flipped.includes(category.name);
      chips.children[place].setAttribute("aria-pressed", isPressed);
    });
  }

  const label = h("label", { for: "gs-category" }, "Kind of failure", keyCap("k"));
  const element = h(
    "div",
    { class: "gs-categories" },
    h("div", { class: "gs-labelled" }, label, field),
    chips,
  );
  return { element, field, draw, confirm };
}
