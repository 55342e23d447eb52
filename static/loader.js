// Start-up glue: fetches and compiles the wasm module, and hands it to Go.
(() => {
  /** @type {Record<string, string>} Each asset's address, or in the single file the id of the element that holds it. */
  const assets = JSON.parse(document.getElementById("assets").textContent);
  const single = assets.main.startsWith("#");
  const embedded = location.hash.startsWith("#/embed/");
  if (location.hash.length > 2 && location.hash !== "#/learnability") {
    document.documentElement.className = embedded ? "elsewhere embedded" : "elsewhere";
  }

  /**
   * An asset's name holds its hash, so any cached copy is good. A cached failure is not.
   * @param {string} address
   * @returns {Promise<ReadableStream<Uint8Array>>}
   */
  async function download(address) {
    const isAsset = (response) => response?.ok && !response.headers.get("Content-Type")?.startsWith("text/html");
    let response = await fetch(address, { cache: "force-cache" }).catch(() => undefined);
    if (!isAsset(response)) response = await fetch(address, { cache: "reload" }).catch(() => undefined);
    if (isAsset(response)) return response.body;
    if (response) throw new Error(`the server answers ${response.ok ? "with a web page" : response.status} for ${address}. Reload to try again`);
    if (location.protocol === "file:") throw new Error("a page on disk may not read the files beside it. Open kernelscope.html instead");
    if (globalThis.origin === "null") throw new Error("this frame is sandboxed. Add allow-same-origin to its sandbox attribute, or embed kernelscope.html");
    throw new Error(`${address} could not be downloaded. Check the connection, and reload`);
  }

  /**
   * Plain servers do not compress, so assets are gzipped files. Some servers unpack them on the way.
   * @param {string} name
   * @returns {Promise<ReadableStream<Uint8Array>>}
   */
  async function open(name) {
    let packed;
    if (single) {
      const text = document.querySelector(assets[name]).textContent;
      packed = new Blob([Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0))]).stream();
    } else {
      packed = await download(assets[name]);
    }
    const [probe, whole] = packed.tee();
    const reader = probe.getReader();
    const { value: start } = await reader.read();
    reader.cancel().catch(() => undefined); // the other branch reports a failure
    return start?.[0] === 0x1f ? whole.pipeThrough(new DecompressionStream("gzip")) : whole;
  }

  /**
   * @param {string} name
   * @returns {Promise<Blob>}
   */
  const unpack = async (name) => new Response(await open(name)).blob();

  /**
   * @param {number[]} code of a function that returns a SIMD vector
   * @returns {boolean} whether the browser knows its instructions
   */
  function knows(code) {
    const header = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0];
    return globalThis.WebAssembly?.validate(new Uint8Array([...header, 10, code.length + 4, 1, code.length + 2, 0, ...code, 11]));
  }
  const vector = [65, 0, 253, 15];
  const multiplyAdd = [...vector, ...vector, ...vector, 253, 133, 2];

  /**
   * The module is compiled while it arrives. Where the browser has a fused multiply-add, the build's edits put that in.
   * @param {string} name
   * @returns {Promise<WebAssembly.Module>}
   */
  async function compile(name) {
    /** @type {[offset: number, value: number][]} */
    const edits = (knows(multiplyAdd) && JSON.parse(document.getElementById("fusions").textContent)[name]) || [];
    let passed = 0;
    const editor = new TransformStream({
      transform(chunk, out) {
        for (const [offset, value] of edits) {
          if (offset >= passed && offset < passed + chunk.length) chunk[offset - passed] = value;
        }
        passed += chunk.length;
        out.enqueue(chunk);
      },
    });
    const module = (await open(name)).pipeThrough(editor);
    return WebAssembly.compileStreaming(new Response(module, { headers: { "Content-Type": "application/wasm" } }));
  }

  /** @returns {Promise<(link: string, resolve: (result: object) => void, reject: (error: Error) => void) => void>} */
  async function start() {
    if (!knows(vector) || !globalThis.DecompressionStream) {
      throw new Error("this browser lacks WebAssembly SIMD. Use Chrome or Edge 97, Firefox 113, Safari 16.4, or anything later");
    }
    if (embedded) {
      await new Promise((resolve) => {
        new IntersectionObserver((entries) => entries.some((e) => e.isIntersecting) && resolve()).observe(document.body);
      });
    }
    const module = await compile("main");
    const source = ["runtime", "worker"].map((id) => document.getElementById(id).textContent);
    const workerURL = URL.createObjectURL(new Blob(source, { type: "text/javascript" }));
    const go = new Go();
    go.exit = () => fail(new Error("the page’s program stopped. Reload the page; your datasets are safe"));
    const instance = await WebAssembly.instantiate(module, go.importObject);
    return new Promise((ready) => {
      globalThis.kernelscopeStart = { role: "page", module, workerURL, assets, single, unpack, compile, ready };
      go.run(instance);
    });
  }

  /** @param {Error} error */
  function fail(error) {
    const message = Object.assign(document.createElement("p"), { className: "alert fatal", role: "alert" });
    message.textContent = `Kernelscope cannot run: ${error.message}.`;
    document.documentElement.className = "";
    document.getElementById("app").replaceChildren(message);
  }

  const started = start();
  started.catch(fail);
  globalThis.kernelscope = {
    /**
     * @param {string} link "STUDY?name=value&..."
     * @returns {Promise<object>} the JSON result
     */
    run: async (link) => new Promise((await started).bind(null, link)),
  };
})();
