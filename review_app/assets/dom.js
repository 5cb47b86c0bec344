/** Builds an element. Children that are strings become text, so nothing here can become markup. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on") && value) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces an element's children. Lists are flattened, and null and false are left out. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (isPresent(child)) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/** A key, as it is printed beside what it does. */
export function keyCap(name) {
  return h("kbd", { class: "gs-key", "aria-hidden": "true" }, name);
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** The one element that a component draws in. Streamlit calls a component again on new data. */
export function rootIn(parent, className) {
  const found = parent.querySelector(`:scope > .${className}`);
  return found ?? parent.appendChild(h("div", { class: `gs ${className}` }));
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
