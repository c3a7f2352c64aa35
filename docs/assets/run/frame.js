// Shows HTML from Python, which may be a stranger's, in a frame that runs and loads nothing.

import { handlers } from "./built.js";
import { make, root } from "./page.js";

const POLICY = "default-src 'none'; style-src 'self' 'unsafe-inline'; img-src data:";
// A browser connects ahead for some elements, whatever the policy says. So only these get in.
const TAGS = new Set(
  `a b br button caption code dd del desc details div dl dt em figcaption figure form h1 h2 h3 h4
  header hr i img input ins label li mark ol p pre small span strong style sub summary sup table
  tbody td tfoot th thead tr ul svg g circle ellipse line path polygon polyline rect text tspan`.split(
    /\s+/,
  ),
);
const ADDRESSES = /href|src|action|ping|background|autofocus/i;
const CHAPTER = /^tutorials\/[\w-]+\/$/;

export function framed(html) {
  const sheets = [...document.querySelectorAll("link[rel=stylesheet]")];
  const srcdoc = `<!doctype html><html lang="en" class="run-framed">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    ${sheets.map((sheet) => `<link rel="stylesheet" href="${sheet.href}">`).join("")}
    <body><div class="md-typeset"><figure class="output output-picture"></figure></div>`;
  const frame = make("iframe", { sandbox: "allow-same-origin", srcdoc, title: "Output" });
  frame.onload = () => {
    const figure = frame.contentDocument.querySelector("figure");
    if (!figure) return;
    dress(frame);
    figure.append(cleaned(html));
    const fit = () => (frame.style.height = `${Math.min(figure.offsetHeight + 1, 20_000)}px`);
    fit();
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(figure);
  };
  return frame;
}

function cleaned(html) {
  const { content } = make("template", { innerHTML: html });
  // The children of a form can hide its properties, but not those of the prototype.
  const { getAttributeNames, getAttribute, removeAttribute, addEventListener } = Element.prototype;
  const elements = content.querySelectorAll("*");
  if (elements.length > 100_000) return "This output is too large to show.";
  for (const element of elements) {
    const tag = element instanceof HTMLFormElement ? "form" : element.localName;
    if (!TAGS.has(tag)) element.remove();
    for (const name of getAttributeNames.call(element)) {
      const value = getAttribute.call(element, name);
      if (name.startsWith("on") || ADDRESSES.test(name)) removeAttribute.call(element, name);
      // The page lends minigrad's own pictures the few scripts that they come with.
      if (handlers.has(value)) addEventListener.call(element, name.slice(2), handlers.get(value));
      if (tag === "img" && name === "src" && value.startsWith("data:")) element.src = value;
      if (tag === "a" && name === "href" && CHAPTER.test(value)) link(element, value);
    }
  }
  return content;
}

function link(anchor, path) {
  anchor.setAttribute("href", new URL(path, root));
  anchor.onclick = (event) => {
    event.preventDefault();
    location.assign(new URL(path, root));
  };
}

/** Gives a frame the page's colours and sizes. */
function dress(frame) {
  const inner = frame.contentDocument?.querySelector(".run-framed");
  if (!inner) return;
  const { fontSize } = getComputedStyle(document.documentElement);
  const { colorScheme } = getComputedStyle(document.body);
  Object.assign(inner.style, { fontSize, colorScheme });
  inner.style.setProperty("--window", `${innerHeight}px`);
  Object.assign(inner.lastElementChild.dataset, document.body.dataset);
}

const dressAll = () => document.querySelectorAll(".output > iframe").forEach(dress);
new MutationObserver(dressAll).observe(document.body, { attributes: true });
addEventListener("resize", dressAll);
