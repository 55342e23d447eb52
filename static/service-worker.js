// Keeps one release whole. The build puts RELEASE and FILES in front of this.
// A new release waits until a page tells it to take over, so that no page sees files of two.

const prefix = `kernelscope ${self.registration.scope} `;
const cacheName = prefix + RELEASE;

/** Caches every file or none. The page's name has no hash, so it is checked against the release. */
async function install() {
  const cache = await caches.open(cacheName);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
  const page = await (await cache.match("index.html")).text();
  if (!page.includes(RELEASE)) {
    await caches.delete(cacheName);
    throw new Error("the server's page belongs to another release");
  }
  // A server may redirect index.html to its folder, and a navigation cannot be answered with a redirected response.
  await cache.put("index.html", new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
}

/** @type {Promise<boolean> | undefined} */
let refilling;

/**
 * Fills the cache again if something else has emptied it.
 * @returns {Promise<boolean>} whether the site is whole
 */
async function refill() {
  const found = await Promise.all(FILES.map((file) => caches.match(file, { cacheName })));
  if (found.every(Boolean)) return true;
  refilling ??= install().then(() => true, () => false).finally(() => (refilling = undefined));
  return refilling;
}

async function activate() {
  const stale = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/**
 * @param {Request} request
 * @returns {Promise<Response>}
 */
async function answer(request) {
  const isPage = request.url.split(/[?#]/)[0] === self.registration.scope;
  return (await caches.match(isPage ? "index.html" : request, { cacheName, ignoreSearch: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => {
  event.waitUntil(event.data === "check" ? refill().then((whole) => event.source.postMessage(whole)) : self.skipWaiting());
});
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
