// Runs Python. The page hands over every file, because this worker can fetch nothing.

let answer;

async function start(files) {
  const load = (name) =>
    import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  globalThis.fetch = async (url) => {
    const file = files[String(url).split("/").pop()];
    if (!file) throw new TypeError("Code in the page cannot use the network.");
    return new Response(file, { headers: { "Content-Type": "application/wasm" } });
  };
  const pyodide = await (await load("pyodide.mjs")).loadPyodide({
    indexURL: "file:///",
    createPyodideModule: (await load("pyodide.asm.mjs")).default,
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
  });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(await files["packages.zip"].arrayBuffer(), "zip", { extractDir });
  answer = pyodide.pyimport("in_page.serving").start((message) => postMessage(message));
}

self.onmessage = async ({ data }) => {
  try {
    await (answer ? answer(data) : start(data));
    postMessage('{"type": "done"}');
  } catch (error) {
    postMessage(JSON.stringify({ type: "crashed", reason: String(error) }));
  }
};
