// The playground. The address says which program is open: the reader's own, an example or a
// link's. Edits are kept for each, so opening one never overwrites another.

import { exercises } from "./built.js";
import { Editor } from "./editor.js";
import { linkTo, MARK, programIn } from "./links.js";
import { Outputs } from "./outputs.js";
import { button, make, NOT_SAVED, save, saved } from "./page.js";
import * as python from "./python.js";
import { Status } from "./status.js";

const MODES = { run: "Run", lines: "Line by line", diagnose: "Diagnose" };

const playground = document.querySelector(".playground");
const block = playground.querySelector(".highlight");
const editor = new Editor(block.querySelector("code"), "Program", {
  onEdit: noteEdit,
  onRun: () => run("run"),
});
const programs = new Map([["", editor.text]]); // by the fragment of their address
const menu = make("p", { className: "run-programs" }, make("a", { href: "#" }, "Your program"));
for (const heading of document.querySelectorAll(".examples h3")) {
  const code = heading.nextElementSibling.querySelector("code");
  programs.set(`#${heading.id}`, code.textContent.trimEnd());
  menu.append(make("a", { href: `#${heading.id}` }, heading.textContent.replace("¶", "")));
}
document.querySelector(".examples").remove(); // they are there for a reader with no scripts

const status = new Status();
const runButtons = Object.entries(MODES).map(([mode, label]) => {
  return button(label, () => run(mode), "run-go");
});
const stopButton = button("Stop", () => python.stop());
const resetButton = button("Reset", () => editor.retype(programs.get(open)));
const address = make("input", { readOnly: true, hidden: true, ariaLabel: "Link to this program" });
const bar = make("div", { className: "run-bar" }, ...runButtons, stopButton, resetButton);
bar.append(
  button("Restart", restart),
  button("Share", share),
  status.element,
  editor.keys,
  address,
);
const numbers = make("div", { className: "run-numbers", ariaHidden: true });
const scroller = make("div", { className: "run-scroller" }, numbers, block.querySelector("pre"));
block.append(scroller, bar);
const results = [make("div"), make("div")];
playground.prepend(menu);
playground.append(...results);
const [findings, outputs] = results.map((result) => new Outputs(result.appendChild(make("div"))));

let open = ""; // the fragment of the program in the editor
let running = false;
stopButton.hidden = true;

function noteEdit() {
  const kept = save(`playground:${open}`, editor.text === programs.get(open) ? null : editor.text);
  if (!running) status.say(kept ? "" : NOT_SAVED);
  playground.classList.add("run-stale");
  refresh();
}

function refresh() {
  numbers.textContent = Array.from(editor.text.split("\n"), (_, n) => n + 1).join("\n");
  resetButton.hidden = editor.text === programs.get(open);
  address.hidden = true;
}

function clear() {
  findings.update({ from: 0, blocks: [] });
  outputs.update({ from: 0, blocks: [] });
  playground.classList.remove("run-stale");
}

async function run(mode) {
  if (running) return;
  setRunning(true);
  clear();
  let ending = "Done.";
  const onMessage = (message) => {
    if (message.type === "started") status.progress("Running…");
    else if (message.type === "output") outputs.update(message);
    else if (message.type === "findings") findings.update(message);
    else if (message.type === "failed") ending = "Done, with an error.";
  };
  try {
    const request = { mode, source: editor.text, chapters: Object.keys(exercises) };
    await python.run(request, onMessage, status.progress);
  } catch (error) {
    ending = error.message;
  }
  status.say(ending);
  // Once a frame has its height, there is a page to scroll to.
  if (mode !== "run") setTimeout(() => bar.scrollIntoView({ behavior: "smooth" }), 300);
  if (document.activeElement === stopButton) runButtons[0].focus();
  setRunning(false);
}

function setRunning(now) {
  running = now;
  stopButton.hidden = !now;
  for (const each of runButtons) each.ariaDisabled = now;
}

function restart() {
  const words = "Restarted. The next run starts Python afresh.";
  python.stop(words);
  status.say(words);
}

async function share() {
  try {
    address.value = await linkTo(editor.text);
  } catch (error) {
    return status.say(error.message);
  }
  address.hidden = false;
  address.select();
  try {
    await navigator.clipboard.writeText(address.value);
    status.say("The link is copied.");
  } catch {
    status.say("Copy this link.");
  }
}

async function openAddress() {
  const fragment = location.hash;
  let words = "";
  if (fragment.startsWith(MARK)) {
    try {
      programs.set(fragment, (await programIn(fragment)).replace(/\r\n?/g, "\n"));
      words = "This program came with the link. It runs only if you run it.";
    } catch (error) {
      words = error.message;
    }
    if (location.hash !== fragment) return;
  }
  const next = programs.has(fragment) ? fragment : open; // a heading's anchor is no program
  if (next !== open) {
    if (running) python.stop(words);
    clear();
  }
  open = next;
  editor.text = saved("playground:").get(open) ?? programs.get(open);
  for (const link of menu.children) link.ariaCurrent = link.hash === open;
  status.say(words);
  refresh();
}

addEventListener("hashchange", openAddress);
openAddress();
