// Start-up glue of a worker. It follows Go's runtime in one blob.

/** @param {MessageEvent<{module: WebAssembly.Module}>} event the module, and what its main function reads */
self.onmessage = async ({ data }) => {
  self.onmessage = null;
  self.kernelscopeStart = data;
  try {
    const go = new Go();
    await go.run(await WebAssembly.instantiate(data.module, go.importObject));
  } finally {
    self.postMessage("ended");
  }
};
