// Choosing kinds of failure, and adding one that is not there yet.
import { fill, h, keyCap } from "../dom.js";
import { button, whenChanged } from "./controls.js";

/** Returns `{element, field, draw}`. `submit` is what Enter does while nothing is typed. */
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
    oninput: () => highlight(0),
  });

  // A name cannot hold a semicolon, because that separates categories in an answers table.
  const typed = () => field.value.replaceAll(";", ",").replace(/\s+/g, " ").trim();

  function offered() {
    const known = session.facts.categories;
    const own = session.draft.content.categories.filter(
      (name) => !known.some((each) => each.name === name),
    );
    const wanted = typed().toLowerCase();
    const found = [...known, ...own.map((name) => ({ name }))].filter(({ name }) =>
      name.toLowerCase().includes(wanted),
    );
    const exact = found.filter(({ name }) => name.toLowerCase() === wanted);
    if (exact.length > 0) return [...new Set([...exact, ...found])];
    return wanted ? [...found, { name: typed(), isNew: true }] : found;
  }

  function toggle(category) {
    field.value = "";
    highlighted = 0;
    if (category) session.edit((draft) => draft.toggleCategory(category.name));
  }

  function highlight(place) {
    highlighted = (place + offered().length) % offered().length || 0;
    draw();
  }

  function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) highlight(highlighted + step);
    else if (event.key === "Enter" && !event.repeat)
      typed() ? toggle(offered()[highlighted]) : submit();
    else if (/^[1-9]$/.test(event.key) && field.value === "") toggle(offered()[event.key - 1]);
    else return;
    event.preventDefault();
  }

  const drawChips = whenChanged(({ categories, isTyping, highlighted }) => {
    const chip = (category, place) =>
      button(
        { title: category.description || null, tabindex: -1, onclick: () => toggle(category) },
        isTyping && place === highlighted ? "gs-chip gs-highlighted" : "gs-chip",
        h("bdi", {}, category.isNew ? `Add “${category.name}”` : category.name),
        !isTyping && place < 9 && keyCap(`${place + 1}`),
      );
    fill(chips, categories.map(chip));
  });

  function draw() {
    const categories = offered();
    drawChips({ categories, isTyping: typed() !== "", highlighted });
    categories.forEach(({ name }, place) => {
      chips.children[place].setAttribute(
        "aria-pressed",
        session.draft.content.categories.includes(name),
      );
    });
  }

  const label = h("label", { for: "gs-category" }, "Kind of failure", keyCap("k"));
  const element = h(
    "div",
    { class: "gs-categories" },
    h("div", { class: "gs-labelled" }, label, field),
    chips,
  );
  return { element, field, draw };
}
