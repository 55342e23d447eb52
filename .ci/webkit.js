// Runs the main flows in WebKit, the engine of Safari, through its WebDriver. It needs a display, such as xvfb-run's.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";
import { matchesCommand, settled, shows, site, table, until } from "./site.js";

/** @returns {Promise<number>} */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/**
 * Starts the driver and a browser, which both end with the test.
 * @param {import("node:test").TestContext} t
 */
async function launch(t) {
  const port = await freePort();
  const driver = spawn("WebKitWebDriver", [`--port=${port}`], { stdio: "ignore" });
  let path = "/session";
  /** @type {(command: string, body?: object, method?: string) => Promise<any>} */
  const send = async (command, body = {}, method = "POST") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}${command}`, { method, body: method === "POST" ? JSON.stringify(body) : undefined });
    const { value } = await response.json();
    assert.ok(response.ok, `${command}: ${value?.error} ${value?.message}`);
    return value;
  };
  t.after(() => send("", {}, "DELETE").finally(() => driver.kill()));
  await until({ evaluate: () => fetch(`http://127.0.0.1:${port}/status`) }, "the driver listens");
  path += "/" + (await send("", { capabilities: { alwaysMatch: { timeouts: { script: 120000 } } } })).sessionId;
  await send("/window/rect", { width: 1360, height: 1100 });

  /** @type {(selector: string) => Promise<string>} */
  const element = async (selector) => "/element/" + Object.values(await send("/element", { using: "css selector", value: selector }))[0];
  return {
    /** @param {string} url */
    goto: (url) => send("/url", { url }),
    reload: () => send("/refresh"),
    /** @param {string} expression */
    evaluate: (expression) => send("/execute/sync", { script: `return ${expression}`, args: [] }),
    /** @param {string} selector */
    click: async (selector) => send((await element(selector)) + "/click"),
    /** @type {(selector: string, text: string) => Promise<void>} */
    type: async (selector, text) => send((await element(selector)) + "/value", { text }),
  };
}

test("the main flows in WebKit", async (t) => {
  const page = await launch(t);
  await page.goto(site);
  await until(page, `${settled} && ${shows("Exact regression gets there")}`);
  await matchesCommand(page);

  await page.click("#text-0-ridge");
  await page.evaluate(`document.activeElement.select()`);
  await page.type("#text-0-ridge", "25");
  await until(page, `${settled} && ${shows("At ridge 25")} && document.activeElement.id === "text-0-ridge"`);
  await page.click('.handles [aria-label="cubic"]');
  await until(page, `location.hash.includes("hide=cubic")`);

  await page.click('header a[href="#/datasets"]');
  await until(page, shows("Your datasets"));
  await page.evaluate(`(input => {
    const picked = new DataTransfer();
    picked.items.add(new File([${JSON.stringify(readFileSync(table, "utf8"))}], "mine.csv"));
    input.files = picked.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  })(document.querySelector(".shelf input[type=file]"))`);
  await until(page, `${settled} && ${shows("80 rows")}`);
  assert.equal(await page.evaluate(`document.getElementById("shelf-message")?.innerText ?? ""`), "");
  await page.reload();
  await until(page, `${settled} && ${shows("80 rows")}`);
  await page.click('#uses a[href^="#/fit"]');
  await until(page, shows("The fit predicts y"));
  await page.click('header a[href="#/lessons"]');
  await until(page, shows("Through 5 points"));
});
