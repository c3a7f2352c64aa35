// Makes each cell of a chapter editable and runnable, and keeps the reader's edits.

import { Editor } from "./editor.js";
import { Outputs } from "./outputs.js";
import { button, make, NOT_SAVED, pathOf, root, save, saved } from "./page.js";
import { setSolved } from "./progress.js";
import * as python from "./python.js";
import { Status } from "./status.js";

const EDITS = `edit:${pathOf(location)}:`;
let running; // the cell whose Run was pressed, until Python has finished with it

class Cell {
  constructor(element, index) {
    this.element = element;
    this.key = element.dataset.cell;
    this.solution = element.matches(".cell-solution");
    this.exercises = element.dataset.exercises?.split(" ") ?? [];
    this.outputs = new Outputs(element);
    this.status = new Status();
    this.editor = new Editor(element.querySelector("code"), `Code of cell ${index + 1}`, {
      onEdit: () => this.noteEdit(),
      onRun: () => run(this),
    });
    this.original = this.editor.text;
    this.runButton = button("Run", () => (running === this ? python.stop() : run(this)), "run-go");
    this.resetButton = button("Reset", () => this.reset());
    this.resetButton.hidden = true;
    const controls = [this.runButton, this.resetButton, this.status.element, this.editor.keys];
    element.append(make("div", { className: "run-bar" }, ...controls));
  }

  get edited() {
    return this.editor.text !== this.original;
  }

  noteEdit() {
    const kept = save(EDITS + this.key, this.edited ? this.editor.text : null);
    if (running !== this) this.status.say(kept ? "" : NOT_SAVED);
    this.resetButton.hidden = false;
    this.element.classList.add("cell-stale");
    download.hidden = !cells.some((cell) => cell.edited);
  }

  reset() {
    if (running === this) python.stop();
    if (this.edited) this.editor.retype(this.original);
    this.outputs.restore();
    for (const name of this.exercises) setSolved(name, false);
    this.element.classList.remove("cell-stale");
    this.resetButton.hidden = true;
    this.runButton.focus();
  }

  /** A button that takes the reader here. */
  pointer(label) {
    return button(label, () => this.editor.box.focus(), "run-link");
  }
}

async function run(target) {
  if (running) {
    if (running !== target) target.status.say(running.pointer("Another cell"), " is running.");
    return;
  }
  running = target;
  for (const cell of cells) cell.status.say();
  target.runButton.textContent = "Stop";
  corner.hidden = stopButton.hidden = false;
  const request = cells.slice(0, cells.indexOf(target) + 1).map((cell) => {
    return {
      key: cell.key,
      source: cell.editor.text,
      edited: cell.edited,
      solution: cell.solution,
    };
  });
  let current, failed;
  const onMessage = (message) => {
    if (message.type === "cell") {
      current = cells.find((cell) => cell.key === message.key);
      if (current === target) target.status.progress("Running…");
      else target.status.progress("Running the cells above…", message.done / message.of);
    } else if (message.type === "output") {
      current.outputs.update(message);
      const { source } = request[cells.indexOf(current)];
      current.element.classList.toggle("cell-stale", current.editor.text !== source);
    } else if (message.type === "failed" && current !== target) failed ??= current;
    else if (message.type === "solved") setSolved(message.name, true);
  };
  try {
    await python.run({ cells: request }, onMessage, target.status.progress);
    if (failed) target.status.say("Done, but ", failed.pointer("a cell above"), " failed.");
    else target.status.say("Done.");
  } catch (error) {
    const above = current && current !== target;
    const where = above ? [" It was running ", current.pointer("a cell above"), "."] : [];
    target.status.say(error.message, ...where);
  }
  running = undefined;
  target.runButton.textContent = "Run";
  target.resetButton.hidden = false;
  if (document.activeElement === stopButton) target.runButton.focus();
  stopButton.hidden = true;
}

function restart() {
  const words = "Restarted. Your edits are kept, and the next run starts from the top.";
  python.stop(words);
  for (const cell of cells) cell.status.say();
  cornerStatus.say(words);
  setTimeout(() => cornerStatus.say(), 5000);
}

async function downloadEdited() {
  const address = document.querySelector(".downloads [download]").href;
  const notebook = await (await fetch(address)).json();
  for (const { element, editor, original, solution } of cells.filter((cell) => cell.edited)) {
    const cell = notebook.cells.find(({ id }) => id === element.dataset.id);
    // The code of a solution stands in a Markdown cell, among prose.
    const whole = solution ? [cell.source].flat().join("") : original;
    cell.source = whole.replace(original, () => editor.text).split(/(?<=\n)/);
  }
  const href = URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)]));
  make("a", { href, download: address.split("/").pop() }).click();
}

/** An edit whose cell the chapter no longer has is shown, and never put in another cell. */
function showOrphan(key, text) {
  const discard = () => {
    save(EDITS + key, null);
    fold.remove();
  };
  const fold = make(
    "details",
    { className: "run-orphan" },
    make("summary", {}, "You edited a cell that has since changed. Here is your version."),
    make("pre", {}, make("code", {}, text)),
    make("div", { className: "run-bar" }, button("Discard it", discard)),
  );
  download.parentElement.after(fold);
}

const cells = [...document.querySelectorAll("[data-cell]")].map((cell, n) => new Cell(cell, n));
const download = button("Download with my edits", downloadEdited, "run-link");
const stopButton = button("Stop", () => python.stop());
const cornerStatus = new Status();
const corner = make("div", { className: "run-bar run-corner", role: "group", ariaLabel: "Python" });
corner.append(cornerStatus.element, stopButton, button("Restart", restart));
corner.hidden = download.hidden = true;
document.querySelector("article").append(corner);
const help = make("a", { href: new URL("in-the-page/", root) }, "Edit and run any cell here");
document.querySelector(".downloads").append(download);
document.querySelector(".downloads").prepend(help);

for (const [key, text] of saved(EDITS)) {
  const cell = cells.find((cell) => cell.key === key);
  if (!cell) showOrphan(key, text);
  else {
    cell.editor.text = text;
    cell.noteEdit();
    cell.outputs.replace(0, []); // they are those of the chapter's own code
    cell.status.say("This is your edit. Run it to see its output.");
    cell.element.closest("details")?.setAttribute("open", "");
  }
}
