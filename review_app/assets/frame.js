// The frame's styles. They stand in the body, so that they come after Streamlit's own and win.
import { h } from "./dom.js";

const marked = h("style");
document.body.append(h("link", { rel: "stylesheet", href: new URL("frame.css", import.meta.url) }), marked);

/** Marks the menu's entry with this path, if there is one. */
export function styleFrame(path) {
  const rule = `[data-testid="stSidebarNavLink"][href$="${path}"] {
    background: light-dark(#e8e4d8, #3d424e); p { font-weight: 600; }
  }`;
  const wanted = path ? rule : "";
  if (marked.textContent !== wanted) marked.textContent = wanted;
}
