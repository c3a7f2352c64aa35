// Which exercises are solved, and the count beside each chapter in the contents.

import { exercises } from "./built.js";
import { make, pathOf, save, saved } from "./page.js";

export function setSolved(name, solved) {
  save(`solved:${name}`, solved ? "yes" : null);
  showProgress();
}

export function showProgress() {
  const solved = saved("solved:");
  for (const old of document.querySelectorAll(".run-count")) old.remove();
  const count = (link, names) => {
    const done = names.filter((name) => solved.has(name)).length;
    const title = `${done} of ${names.length} exercises solved`;
    const words = `${done === names.length ? "✓ " : ""}${done}/${names.length}`;
    const badge = { className: "run-count", role: "img", title, ariaLabel: title };
    if (done) link?.append(make("span", badge, words));
  };

  const underHeading = new Map();
  let heading;
  for (const element of document.querySelectorAll("article > h2, [data-exercises]")) {
    const names = element.dataset.exercises?.split(" ");
    if (!names) heading = `#${element.id}`;
    else {
      element.classList.toggle(
        "cell-solved",
        names.every((name) => solved.has(name)),
      );
      underHeading.set(heading, [...new Set([...(underHeading.get(heading) ?? []), ...names])]);
    }
  }
  for (const link of document.querySelectorAll("a.md-nav__link")) {
    count(link, (link.hash ? underHeading.get(link.hash) : exercises[pathOf(link)]) ?? []);
  }
  // On a phone, the entry of the page that is open is a label.
  count(document.querySelector("label.md-nav__link--active"), exercises[pathOf(location)] ?? []);
}
