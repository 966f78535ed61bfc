// The built folder on a server of its own, and headless Chromium to visit it.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const PATIENCE = 120_000;

export class Site {
  #server;
  #browser;

  static async open(folder) {
    await readFile(path.join(folder, "demo.wasm")).catch(() => {
      throw new Error(`${folder} holds no demo. Run demo/web/build first.`);
    });
    const site = new Site();
    site.#browser = await launch();
    site.#server = createServer((request, response) => serve(folder, request, response));
    await once(site.#server.listen(0, "127.0.0.1"), "listening");
    await site.#keepCompiled();
    return site;
  }

  // Below the root, as on a host that serves many projects.
  get #base() {
    return `http://127.0.0.1:${this.#server.address().port}/demo/`;
  }

  // The tabs share a process, which compiles the module only once for as long as one of them holds it.
  async #keepCompiled() {
    const page = await this.#browser.newPage();
    await page.goto(`${this.#base}page.css`, { timeout: PATIENCE });
    await page.evaluate(async () => {
      window.kept = await WebAssembly.compile(await (await fetch("demo.wasm")).arrayBuffer());
    });
  }

  /** Opens the demo in a tab that closes with `test`. `prepare` runs in the page before its scripts. */
  async visit(test, query, prepare = () => {}, viewport = undefined) {
    const page = await this.newTab(test);
    if (viewport) await page.setViewport(viewport);
    const tab = new Tab(page, this.#base);
    await page.evaluateOnNewDocument(countFrames);
    await page.evaluateOnNewDocument(drawCheaply);
    await page.evaluateOnNewDocument(prepare);
    await page.goto(`${this.#base}?${new URLSearchParams(query)}`);
    return tab;
  }

  async newTab(test) {
    const page = await this.#browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    test.after(() => page.isClosed() || page.close());
    return page;
  }

  async close() {
    await this.#browser.close();
    this.#server.close();
  }
}

class Tab {
  /** Errors and warnings in the console, exceptions, dialogs, and requests that leave the folder. */
  faults = [];

  constructor(page, base) {
    this.page = page;
    page.on("console", (message) => {
      // Software rendering warns of its own speed when a screenshot is taken.
      const isFault = ["error", "warn"].includes(message.type()) && !message.text().includes("GPU stall");
      if (isFault) this.faults.push(message.text());
    });
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("dialog", (dialog) => this.faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(base) && !url.startsWith("data:")) this.faults.push(`request for ${url}`);
    });
  }

  /** Waits until the demo has drawn so many more frames. */
  async frames(count) {
    const wanted = count + (await this.page.evaluate(() => window.drawn));
    const isThere = (wanted) => window.drawn >= wanted || document.body.dataset.state === "ended";
    await this.page.waitForFunction(isThere, {}, wanted);
    if (await this.page.$("[data-state=ended]")) throw new Error(`the demo ended: ${await this.output()}`);
  }

  /** Waits for the end of the run, and returns what it printed. */
  async output() {
    await this.page.waitForSelector("[data-state=ended] #panel", { visible: true });
    return this.page.$eval("#output", (output) => output.textContent);
  }

  async control(key) {
    await this.page.keyboard.down("Control");
    await this.page.keyboard.press(key);
    await this.page.keyboard.up("Control");
  }

  /** Quits a run that was started with `json`, and returns its summary. */
  async quit() {
    await this.control("KeyQ");
    return JSON.parse((await this.output()).trim().split("\n").at(-1));
  }

  /** The centres, in the page's units, of the squares of side `2 * reach` whose pixels all pass `test`. */
  async find(reach, test) {
    const { data, width, height } = await this.#picture();
    const ratio = this.page.viewport().deviceScaleFactor ?? 1;
    const passes = (x, y) => {
      const start = 4 * (Math.floor(y * ratio) * width + Math.floor(x * ratio));
      return test(data[start], data[start + 1], data[start + 2]);
    };
    const steps = Array.from({ length: 2 * reach + 1 }, (_, step) => step - reach);
    const found = [];
    for (let y = reach; y < height / ratio - reach; y++) {
      for (let x = reach; x < width / ratio - reach; x++) {
        if (!passes(x, y)) continue;
        if (steps.every((down) => steps.every((across) => passes(x + across, y + down)))) found.push({ x, y });
      }
    }
    return found;
  }

  /** How many colours show in the middle of the world, clear of the bars and panels. */
  async colours(file) {
    const picture = await this.#picture(file);
    const found = new Set();
    for (let y = 100; y < 450; y++) {
      for (let x = 100; x < 850; x++) found.add(picture.data.readUInt32BE(4 * (y * picture.width + x)));
    }
    return found.size;
  }

  async #picture(file) {
    return PNG.sync.read(Buffer.from(await this.page.screenshot({ path: file, optimizeForSpeed: true })));
  }
}

// A frame that is drawn clears the canvas once.
function countFrames() {
  window.drawn = 0;
  const { clear } = WebGLRenderingContext.prototype;
  WebGLRenderingContext.prototype.clear = function (mask) {
    window.drawn += 1;
    clear.call(this, mask);
  };
}

// Software rendering pays for each of a pixel's samples.
function drawCheaply() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, antialias: false });
  };
}

async function serve(folder, request, response) {
  const name = new URL(request.url, "http://127.0.0.1").pathname.match(/^\/demo\/([\w.-]*)$/)?.[1];
  try {
    const file = path.join(folder, name === "" ? "index.html" : name);
    const body = await readFile(file);
    response.writeHead(200, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" }).end(body);
  } catch {
    response.writeHead(404).end();
  }
}

function launch() {
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-component-update"];
  // Without a GPU, it costs far less to draw the page around the canvas directly.
  args.push("--disable-gpu-compositing", "--disable-gpu-rasterization");
  args.push("--process-per-site");
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  const defaultViewport = { width: 1280, height: 800 };
  return puppeteer.launch({ executablePath: process.env.CHROMIUM ?? findChromium(), args, defaultViewport, timeout: PATIENCE });
}

function findChromium() {
  const search = "command -v chromium || command -v chromium-browser || command -v google-chrome";
  try {
    return execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
  } catch {
    throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  }
}
