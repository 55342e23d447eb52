// Runs axe-core on every page in Chromium, and the main flows in Firefox, from a server and from the single file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import puppeteer from "puppeteer-core";
import { matchesCommand, root, settled, shows, site, table, until } from "./site.js";

/**
 * @param {string} name a program on PATH, or a path
 * @returns {string}
 */
const locate = (name) => execFileSync("sh", ["-c", 'command -v "$0"', name]).toString().trim();

// The reference is made from the catalogue, with a heading in lower case for each study.
const studies = readFileSync(join(root, "docs", "reference.md"), "utf8").match(/(?<=^## )[a-z-]+$/gm);

test("axe-core finds no serious violation", async (t) => {
  assert.ok(studies?.includes("learnability"), "the reference lists no studies");
  const browser = await puppeteer.launch({
    executablePath: locate(process.env.CHROME || "chromium"),
    args: ["--disable-gpu", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.setViewport({ width: 1360, height: 4000 });
  await page.goto(site + "#/datasets");
  await until(page, settled);
  await (await page.$(".shelf input[type=file]")).uploadFile(table);
  await until(page, shows("80 rows"));
  await page.evaluate(axe.source);
  const lessons = await page.evaluate(`JSON.parse(document.getElementById("site").textContent).Lessons.map((l) => "lessons/" + l.Value)`);
  const queries = { inspect: "?preview=true", learnability: "?samples=300", spectrum: "?compare=dim=2&compare=dim=3" };
  const routes = [
    await page.evaluate("location.hash.slice(2)"), "datasets", ...studies.map((name) => name + (queries[name] ?? "")),
    "learnability?ridge=-1", "nothing", "embed/bound?controls=dim,kernel", ...lessons,
  ];
  for (const route of routes) {
    await page.evaluate(`location.hash = ${JSON.stringify("#/" + route)}; new Promise((wake) => setTimeout(wake, 100))`);
    await until(page, settled);
    await page.evaluate(`document.querySelector('[data-argument="0:Embed"]')?.click();
      document.querySelectorAll("details:not(#tables)").forEach((fold) => { fold.open = true; }); new Promise((wake) => setTimeout(wake, 200))`);
    for (const value of ["light", "dark"]) {
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
      const found = await page.evaluate(`axe.run({ exclude: [".data tbody tr:nth-child(n+4)"] }, { resultTypes: ["violations"] }).then((r) => r.violations
        .filter((v) => ["serious", "critical"].includes(v.impact)).map((v) => v.id + ": " + v.nodes[0].html.slice(0, 160)))`);
      assert.deepEqual(found, [], `${route}, ${value}`);
    }
  }
});

for (const address of [site, `file://${join(root, "dist", "kernelscope.html")}`]) {
  test(`the main flows in Firefox, from ${address.split(":")[0]}`, async (t) => {
    const downloads = mkdtempSync(join(tmpdir(), "kernelscope"));
    const browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: locate(process.env.FIREFOX || "firefox-esr"),
      extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": downloads, "browser.download.alwaysOpenPanel": false },
    });
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.setViewport({ width: 1360, height: 1100 });
    await page.goto(address);
    await until(page, `${settled} && ${shows("Exact regression gets there")} && ${shows("Ready offline")}`);
    await page.click('#presets a[href$="data=fashion-mnist"]');
    await until(page, `${settled} && ${shows("T-shirts and trousers")}`);
    await matchesCommand(page);

    await page.click("#text-0-ridge", { count: 3 });
    await page.keyboard.type("25");
    await until(page, `${settled} && ${shows("At ridge 25")} && document.activeElement.id === "text-0-ridge"`);
    await page.click('[data-argument="png:0"]');

    await page.click('header a[href="#/datasets"]');
    await until(page, shows("Your datasets"));
    await (await page.$(".shelf input[type=file]")).uploadFile(table);
    await until(page, `${settled} && ${shows("80 rows")}`);
    await page.reload();
    await until(page, `${settled} && ${shows("80 rows")}`);
    await page.click('[data-action="export"]');
    await page.click('#uses a[href^="#/fit"]');
    await until(page, shows("The fit predicts y"));
    await page.click('header a[href="#/lessons"]');
    await until(page, shows("Through 5 points"));
    assert.deepEqual(readFileSync(join(downloads, "mine.csv")), readFileSync(table));
    assert.equal(readFileSync(join(downloads, "kernelscope-learnability.png")).subarray(1, 4).toString(), "PNG");
  });
}
