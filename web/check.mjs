// Plays web/dist in Chromium, by mouse and by touch, and judges it by the game's journal in the console.
// `node check.mjs touch` or `node check.mjs mouse` plays only that way.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const here = fileURLToPath(new URL(".", import.meta.url));
const dist = join(here, "dist");
// Software rendering on a busy machine may take seconds over a frame.
const PATIENCE_MS = 240_000;

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? onPath.find(existsSync) ?? assert.fail("no Chromium on PATH: set CHROMIUM");
}

async function serve() {
  const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
  const server = createServer(async (request, response) => {
    const path = join(dist, new URL(request.url, "http://localhost").pathname);
    const body = await readFile(path).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": types[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return server;
}

/** Opens the game, calls `script` once its first round has started, and leaves a screenshot. */
async function play(name, options, script) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      // An emulated scale alone does not reach the canvas's size in device pixels, which the game goes by.
      `--force-device-scale-factor=${options.deviceScaleFactor ?? 1}`,
    ],
  });
  const page = await browser.newPage(options);
  const [journal, errors] = [[], []];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => {
    const text = message.text();
    (message.type() === "error" || text.includes("%cERROR") ? errors : journal).push(text);
  });

  /** Waits for the next line of the journal that matches, and returns the numbers that it captures. */
  async function expect(pattern) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      assert.deepEqual(errors, []);
      const index = journal.findIndex((line) => pattern.test(line));
      if (index >= 0) {
        const match = journal.splice(0, index + 1).pop().match(pattern);
        console.log(`${name}: ${match[0]}`);
        return match.slice(1).map(Number);
      }
    }
    assert.fail(`${name}: the journal never said ${pattern}`);
  }
  const frames = (count) =>
    page.evaluate(async (count) => {
      while (count--) await new Promise(requestAnimationFrame);
    }, count);

  try {
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`, { timeout: PATIENCE_MS });
    await expect(/round started/);
    await frames(3);
    await script({ page, expect, frames });
    assert.deepEqual(errors, []);
  } finally {
    await page.screenshot({ path: join(here, "screenshots", `${name}.png`), timeout: PATIENCE_MS });
    await browser.close();
  }
}

function assertNear(found, expected, tolerance) {
  const distance = Math.hypot(found[0] - expected[0], found[1] - expected[1]);
  assert.ok(distance <= tolerance, `${found} is not ${expected}`);
}

const ARRIVED = /Hero arrived at \[(\S+), (\S+)\]/;

// At this size one pixel is one world unit, and the hero starts in the middle.
async function byMouse({ page, expect, frames }) {
  await page.mouse.click(640 - 150, 360 - 60);
  assertNear(await expect(ARRIVED), [-150, 60], 1);

  await page.keyboard.press("r");
  await expect(/round started/);
  await page.keyboard.press("3");
  await expect(/asked for Weapon\(2\)/);
  await page.mouse.move(640, 100);
  await frames(20);
  await page.mouse.click(640, 100, { button: "right" });
  assertNear(await expect(/Lance fired along \[(\S+), (\S+)\]/), [0, 1], 0.1);

  // In the panel: pause, find the hero, choose it, save, and copy the text that is offered.
  const press = async (x, y) => {
    await page.mouse.move(x, y);
    await frames(2);
    await page.mouse.click(x, y);
    await frames(3);
  };
  await press(984, 58);
  await press(1040, 134);
  await page.keyboard.type("Hero");
  await frames(6);
  await press(1000, 160);
  await press(1120, 288);
  await press(975, 311);
  await expect(/The preset's text/);
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /version: 1,.*speed: 260/s);
}

// A phone on its side: one CSS pixel is two world units.
async function byTouch({ page, expect }) {
  await page.touchscreen.tap(400 - 60, 180 - 40);
  assertNear(await expect(ARRIVED), [-120, 80], 2);

  // The auto-fire button. At this width the buttons take two rows, and it is in the upper one.
  await page.touchscreen.tap(505, 360 - 81);
  await expect(/asked for AutoFire/);
  await expect(/Chaser died/);
}

assert.ok(existsSync(join(dist, "index.html")), "web/dist is missing: run web/build first");
const server = await serve();
const desktop = { viewport: { width: 1280, height: 720 }, permissions: ["clipboard-read", "clipboard-write"] };
const phone = { viewport: { width: 800, height: 360 }, deviceScaleFactor: 2, hasTouch: true };
const plays = { mouse: [desktop, byMouse], touch: [phone, byTouch] };
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(plays)) {
    await play(name, ...(plays[name] ?? assert.fail(`${name} is neither mouse nor touch`)));
    console.log(`The web build plays by ${name}.`);
  }
} finally {
  server.close();
}
