// What the checks in other browsers share: a server for the built site, a table to import, and ways to wait.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";

export const root = resolve(import.meta.dirname, "..");
const server = createServer((request, response) => {
  const name = request.url === "/" ? "index.html" : request.url;
  try {
    const content = readFileSync(join(root, "dist", name));
    response.writeHead(200, { "Content-Type": { js: "text/javascript", html: "text/html" }[name.split(".").pop()] ?? "application/octet-stream" }).end(content);
  } catch {
    response.writeHead(404).end();
  }
}).listen(0, "127.0.0.1");
await new Promise((ready) => server.once("listening", ready));
after(() => server.close());
export const site = `http://127.0.0.1:${server.address().port}/`;

/**
 * Polls from here, since the page's policy forbids the eval that waitForFunction needs.
 * @param {{evaluate: (expression: string) => Promise<unknown>}} page
 * @param {string} expression
 */
export async function until(page, expression) {
  for (const deadline = Date.now() + 90000; !(await page.evaluate(`Boolean(${expression})`).catch(() => false)); ) {
    if (Date.now() > deadline) assert.fail(`never came true: ${expression}\nthe page shows: ${await page.evaluate("document.body.innerText.slice(0, 900)")}`);
    await new Promise((wake) => setTimeout(wake, 50));
  }
}

export const settled = `globalThis.kernelscopeStart && !document.documentElement.className && !document.querySelector('[data-state="stale"], [data-state="running"]')`;

/**
 * @param {string} text
 * @returns {string}
 */
export const shows = (text) => `document.body.innerText.includes(${JSON.stringify(text)})`;

export const table = join(mkdtempSync(join(tmpdir(), "kernelscope")), "mine.csv");
writeFileSync(table, "a,b,y\n" + Array.from({ length: 80 }, (_, i) => `${i / 10},${i % 3},${Math.sin(i / 10)}\n`).join(""));

/**
 * Checks that the page's numbers for the paper's Figure 1 on Fashion-MNIST are the command's.
 * @param {{evaluate: (expression: string) => Promise<object>}} page
 */
export async function matchesCommand(page) {
  const got = await page.evaluate(`kernelscope.run("learnability?data=fashion-mnist")`);
  const want = JSON.parse(execFileSync(join(root, "bin", "kernelscope"), ["learnability", "--data", "fashion-mnist", "--json"]));
  want.tables.curve.cross_dataset.forEach((value, i) => assert.ok(Math.abs(got.tables.curve.cross_dataset[i] - value) <= 2e-6));
}
