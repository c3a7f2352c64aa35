// The theme searches when a key is released. Text that is pasted by mouse or touch releases none.
const box = document.querySelector(".md-search__input");
box?.addEventListener("input", () => box.dispatchEvent(new Event("keyup")));

// The copy button takes `data-copy` if there is one. Of a `>>>` session, that is what was typed.
for (const code of document.querySelectorAll(".highlight code")) {
  if (!code.textContent.startsWith(">>> ")) continue;
  const typed = [];
  let inStatement = false; // in the output, a line of dots stands for something left out
  for (const line of code.textContent.split("\n")) {
    inStatement = /^>>>( |$)/.test(line) || (inStatement && /^\.\.\.( |$)/.test(line));
    if (inStatement) typed.push(line.slice(4));
  }
  code.dataset.copy = typed.join("\n");
}
