// The demo in headless Chromium, checked against the native demo. See docs/browser.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Site } from "./site.js";

const target = fileURLToPath(new URL("../../../target", import.meta.url));
const { SITE = `${target}/web`, NATIVE = `${target}/debug/hecs-desk-demo`, SCREENSHOTS } = process.env;

const native = (...args) => execFileSync(NATIVE, args, { encoding: "utf8", stdio: "pipe" });
const scenes = native("-h").match(/possible values: ([^\]]+)\]/)[1].split(/,\s+/);
const ON_THE_TIME_BAR = [500, 530];
const FEW_BALLS = { scene: "balls", objects: 10, json: "" };

/** The summary in the last line of the output, without what depends on the machine. */
function outcome(output) {
  const { wall_seconds, frames, ...rest } = JSON.parse(output.trim().split("\n").at(-1));
  assert.match(rest.fingerprint, /^[0-9a-f]{16}$/);
  return rest;
}

const SIZES = [[320, 640], [390, 844], [720, 900], [768, 1024], [1280, 800], [667, 375]];
const RATIOS = [2, 1];

/** Draws at every size, and returns the texts that the demo has cut off, covered or drawn too small. */
async function findIllegible(tab, name) {
  const { deviceScaleFactor = 1 } = tab.page.viewport();
  for (const [width, height] of SIZES) {
    await tab.page.setViewport({ width, height, deviceScaleFactor });
    await tab.frames(3);
    if (SCREENSHOTS) await tab.page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${width}-${deviceScaleFactor}.png`) });
    if (width === 1280) assert.ok((await tab.colours()) > 20, "the world is blank");
  }
  return (await tab.quit()).illegible ?? [];
}

let site;
before(async () => (site = await Site.open(SITE)));
after(() => site?.close());

test("the page offers the scenes of the native demo", async (t) => {
  assert.ok(scenes.includes("balls"));
  const help = await (await site.visit(t, "help")).output();
  assert.deepEqual([...help.split("Options:")[0].matchAll(/^ +- (\w+):/gm)].map((found) => found[1]), scenes);
});

for (const [index, scene] of scenes.entries()) {
  // The layout is in points, and dense screens are slow to draw, so the scenes after the first share the ratios out.
  for (const deviceScaleFactor of index ? [RATIOS[index % 2]] : RATIOS) {
    test(`${scene} is legible at every size at a pixel ratio of ${deviceScaleFactor}, with a clean console`, async (t) => {
      const query = { scene, json: "", at: "0.2 speed 0" };
      const tab = await site.visit(t, query, undefined, { width: 320, height: 640, deviceScaleFactor });
      assert.deepEqual(await findIllegible(tab, scene), []);
      assert.deepEqual(tab.faults, []);
    });
  }

  test(`${scene} ends with the native fingerprint and results`, async (t) => {
    // The rest of a run of pachinko is more of the same, and slow unoptimised.
    const options = { objects: 100, seed: 7, ...(scene === "pachinko" && { seconds: 15 }) };
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    const expected = outcome(native(scene, "--headless", "--json", ...flags));
    assert.ok(expected.world_events > 0);
    const tab = await site.visit(t, { scene, headless: "", json: "", ...options });
    assert.deepEqual(outcome(await tab.output()), expected);
    assert.deepEqual(tab.faults, []);
  });
}

test("the console's help, the last event and a replay's status are legible at every size", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, at: "0 help" });
  await tab.frames(5);
  await tab.page.mouse.click(...ON_THE_TIME_BAR);
  for (const key of ["Period", "Backquote"]) {
    await tab.page.keyboard.press(key);
    await tab.frames(2);
  }
  assert.deepEqual(await findIllegible(tab, "console"), []);
});

test("a drag of the time bar ends where the button is released, even outside the window", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, at: "0.5 speed 0" });
  const { mouse } = tab.page;
  await tab.frames(10);
  const to = (...place) => () => mouse.move(...place);
  for (const step of [to(...ON_THE_TIME_BAR), () => mouse.down(), to(5, 700), to(-20, 700), () => mouse.up(), to(1200, 400)]) {
    await step();
    await tab.frames(2);
  }
  assert.equal((await tab.quit()).simulated_seconds, 0);
});

test("a page that has ended says so when its results are closed", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, seconds: 0.1 });
  await tab.output();
  await tab.page.click("#close");
  await tab.page.waitForSelector("::-p-text(The run has ended)", { visible: true, timeout: 5000 });
});

test("a run that is drawn and scripted ends as the native headless one does", async (t) => {
  const expected = native("balls", "--objects=10", "--headless", "--json", "--seconds=1", "--at", "0.5", "spawn 5");
  const tab = await site.visit(t, { ...FEW_BALLS, seconds: 1, at: "0.5 spawn 5" });
  assert.deepEqual(outcome(await tab.output()), outcome(expected));
  assert.deepEqual(tab.faults, []);
});

test("each press of the full stop fires one event", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, at: "0 speed 0" });
  await tab.frames(2);
  for (let press = 0; press < 3; press++) await tab.page.keyboard.press("Period");
  await tab.frames(3);
  assert.equal((await tab.quit()).world_events, 3);
  assert.deepEqual(tab.faults, []);
});

test("the console takes typing, and a quick load undoes it even if the storage is full", async (t) => {
  const tab = await site.visit(t, FEW_BALLS, () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  const spawn = async (count) => {
    const { keyboard } = tab.page;
    const steps = [() => keyboard.press("Backquote"), () => keyboard.type(`spawn ${count}`), () => keyboard.press("Enter")];
    for (const step of [...steps, () => keyboard.press("Escape")]) {
      await step();
      await tab.frames(2);
    }
  };
  await tab.frames(1);
  await spawn(5);
  await tab.control("KeyS");
  await tab.frames(2);
  await spawn(20);
  await tab.control("KeyL");
  await tab.frames(2);
  assert.equal((await tab.quit()).balls, 10 + 5);
  assert.deepEqual(tab.faults, []);
});

/** Presses Ctrl and the key, and waits until the demo has acted. */
async function order(tab, key) {
  await tab.frames(2);
  await tab.control(key);
  await tab.frames(2);
}

test("a quick save outlasts a reload of the page", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, objects: 17 });
  await order(tab, "KeyS");
  // The page starts again with other balls, so only the save can bring those back.
  await tab.page.evaluate((query) => history.replaceState(null, "", `?${new URLSearchParams(query)}`), FEW_BALLS);
  await tab.page.reload();
  await order(tab, "KeyL");
  assert.equal((await tab.quit()).balls, 17);
  assert.deepEqual(tab.faults, []);
});

test("a stored save that is damaged leaves the game running", async (t) => {
  const tab = await site.visit(t, FEW_BALLS);
  for (const text of ["not base64!", btoa("hecs-desk save")]) {
    await tab.page.evaluate((text) => localStorage.setItem("hecs-desk/balls.quicksave", text), text);
    await order(tab, "KeyL");
  }
  assert.equal((await tab.quit()).balls, 10);
  assert.deepEqual(tab.faults, []);
});

test("a click in the top bar opens another scene", async (t) => {
  const tab = await site.visit(t, FEW_BALLS);
  await tab.frames(2);
  await tab.page.mouse.click(185, 23);
  await tab.frames(2);
  assert.equal((await tab.quit()).scene, scenes[1]);
  assert.deepEqual(tab.faults, []);
});

test("a low frame rate draws rarely, and the picture stays up in between", async (t) => {
  const tab = await site.visit(t, { ...FEW_BALLS, fps: 1 });
  await tab.frames(2);
  assert.ok((await tab.colours()) > 20);
  const { frames, wall_seconds } = await tab.quit();
  assert.ok(frames <= wall_seconds + 2, `${frames} frames in ${wall_seconds} s`);
});

test("the time that a tab is hidden is not made up", async (t) => {
  const tab = await site.visit(t, FEW_BALLS);
  await tab.frames(2);
  await (await site.newTab(t)).bringToFront();
  await tab.page.waitForFunction(() => document.hidden, { polling: 50 });
  const hiddenSeconds = 3;
  await sleep(hiddenSeconds * 1000);
  await tab.page.bringToFront();
  await tab.frames(10);
  const { simulated_seconds, wall_seconds } = await tab.quit();
  // The pacer counts at most a quarter of a second of any gap.
  const most = wall_seconds - hiddenSeconds + 0.25;
  assert.ok(0 < simulated_seconds && simulated_seconds <= most, `${simulated_seconds} s simulated in ${wall_seconds} s`);
  assert.deepEqual(tab.faults, []);
});

test("a bad option is named on the page, and stays text", async (t) => {
  const markup = '<b id="bold">é</b>';
  const refusals = [
    [{ scene: markup }, `invalid value '${markup}'`],
    [{ scene: "--help" }, "invalid value '--help'"],
    [{ seed: "\0" }, "for 'seed'"],
    [{ scene: "" }, "a value is required for 'scene'"],
    [{ objects: 1e12 }, "the scene balls takes from"],
    [{ at: "1 dance" }, "dance"],
    [{ save: "world.json" }, "error: save: a browser has no files"],
    [{ replay: "run.json" }, "error: replay: a browser has no files"],
  ];
  for (const [query, cause] of refusals) {
    const tab = await site.visit(t, query);
    const output = await tab.output();
    assert.ok(output.startsWith("error: ") && output.includes(cause), output);
    assert.doesNotMatch(output, /Usage|try '|--[^h]/);
    assert.equal(await tab.page.$("#bold"), null);
    assert.deepEqual(tab.faults, []);
    await tab.page.close();
  }
});

test("a bare name opens its scene, and a tracking tag stops nothing", async (t) => {
  const tab = await site.visit(t, "load&utm_source=feed&json&objects=10");
  await tab.frames(2);
  assert.equal((await tab.quit()).scene, "load");
});

const colour = (...wanted) => (...pixel) => pixel.every((part, index) => part === wanted[index]);
const middle = (places) => places[places.length >> 1] ?? assert.fail("it is not in the picture");

test("Shift and a click select a ball and kick nothing", async (t) => {
  const query = { ...FEW_BALLS, objects: 1, at: "0 speed 0" };
  const tab = await site.visit(t, query, undefined, { width: 1280, height: 800, deviceScaleFactor: 1.25 });
  await tab.frames(2);
  // It has had no event yet, so it is grey.
  const { x, y } = middle((await tab.find(1, colour(72, 84, 108))).filter((at) => at.x < 850 && at.y < 530));
  const ring = async () => {
    const yellow = await tab.find(0, (red, _, blue) => red > 200 && blue < 120);
    return yellow.filter((at) => Math.hypot(at.x - x, at.y - y) < 30).length;
  };
  const before = await ring();
  await tab.page.keyboard.down("Shift");
  await tab.page.mouse.click(x, y);
  await tab.frames(2);
  await tab.page.keyboard.up("Shift");
  assert.ok((await ring()) > before + 20);
  assert.equal((await tab.quit()).world_events, 0);
  assert.deepEqual(tab.faults, []);
});

for (const [index, [width, height]] of SIZES.entries()) {
  const deviceScaleFactor = RATIOS[index % 2];
  test(`at ${width} by ${height} and a pixel ratio of ${deviceScaleFactor}, taps do what the bottom line says`, async (t) => {
    const screen = { width, height, deviceScaleFactor, hasTouch: true };
    const tab = await site.visit(t, { ...FEW_BALLS, objects: 1, at: "0 speed 0" }, undefined, screen);
    await tab.frames(3);
    const tap = async ({ x, y }) => {
      await tab.page.touchscreen.tap(x, y);
      await tab.frames(3);
    };
    // The ball is grey while the inspector tints it, and else yellow. The last yellow of the bottom line is the key L.
    const balls = await tab.find(0, colour(...(height < 480 ? [250, 214, 92] : [72, 84, 108])));
    await tap(middle(balls.filter((at) => at.y > 90 && at.x > 45 && at.y < height * 0.6 && at.x < (width < 700 ? width : width - 330))));
    const keys = (await tab.find(0, (red, green, blue) => red > 150 && green > 120 && blue < 100)).filter((at) => at.y > height - 45);
    await tap(keys.reduce((last, at) => (at.x > last.x ? at : last)));
    // The tap, the ball's kick, and the change of loop.
    const { world_events, loop } = await tab.quit();
    assert.deepEqual({ world_events, loop }, { world_events: 3, loop: "continuous" });
  });
}

test("on a phone, taps start a game of defence and build a tower, and a pinch only zooms", async (t) => {
  const phone = { width: 360, height: 740, deviceScaleFactor: 1.25, isMobile: true, hasTouch: true };
  const tab = await site.visit(t, { scene: "defence", json: "" }, undefined, phone);
  const { touchscreen } = tab.page;
  const tap = async ({ x, y }) => {
    await touchscreen.tap(x, y);
    await tab.frames(3);
  };
  const grass = () => tab.find(4, colour(71, 123, 80));
  await tab.frames(2);
  await tap(middle(await tab.find(2, colour(40, 104, 190))));
  await tap(middle(await grass()));

  const before = await grass();
  const { x, y } = middle(before);
  const fingers = [await touchscreen.touchStart(x, y), await touchscreen.touchStart(x, y + 30)];
  await fingers[1].move(x, y + 60);
  await tab.frames(2);
  for (const finger of fingers) await finger.end();
  await tab.frames(2);
  assert.ok((await grass()).length > 2 * before.length);
  assert.equal((await tab.quit()).towers, 1);
  assert.deepEqual(tab.faults, []);
});

test("a browser without WebGL is told so", async (t) => {
  const tab = await site.visit(t, {}, () => (HTMLCanvasElement.prototype.getContext = () => null));
  assert.match(await tab.output(), /no WebGL.*headless/);
});
