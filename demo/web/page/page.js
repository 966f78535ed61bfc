// Starts the demo on miniquad's loader, gl.js, and uses that script's globals.
// The other side of this is demo/src/platform/browser.rs.
"use strict";

const element = (id) => document.getElementById(id);
const INSERT_KEY = into_sapp_keycode("Insert");
let isFrameStart = false;

function show(text) {
  element("output").append(`${text.trimEnd()}\n`);
  element("panel").hidden = false;
}

// After an exit or a panic, nothing may call into the module again.
function end() {
  wasm_exports = new Proxy({}, { get: () => () => {} });
  window.blocking_event_loop = true;
  if (element("panel").hidden) show("The run has ended.");
  document.body.dataset.state = "ended";
}

function fail(error) {
  console.error(error);
  show(`The demo cannot run: ${error.message}`);
  end();
}

function adaptImports({ env }) {
  const { console_debug, glClear, init_webgl } = env;
  env.console_info = env.console_warn = (text) => show(UTF8ToString(text));
  env.console_debug = (text) => (UTF8ToString(text) === "exit" ? end() : console_debug(text));
  // The loader reads the date, which jumps and counts whole milliseconds.
  env.now = () => performance.now() / 1000;
  // macroquad starts each animation frame by clearing to black. Without that, an animation frame
  // in which the demo draws nothing leaves the last picture up.
  env.glClear = (mask) => {
    if (!isFrameStart) glClear(mask);
    isFrameStart = false;
  };
  env.init_webgl = (version) => {
    if (!canvas.getContext("webgl")) {
      throw new Error("this browser has no WebGL. Add ?headless to the address to run without it.");
    }
    init_webgl(version);
  };
}

// The imports of the crate quad-storage-sys. A browser throws when its storage is full or off, and
// the demo finds that out by reading back.
function addStorage({ env }) {
  const attempt = (action) => {
    try {
      return action();
    } catch {
      return null;
    }
  };
  const stored = (key) => attempt(() => localStorage.getItem(get_js_object(key)));
  env.quad_storage_has_value = (key) => Number(stored(key) !== null);
  env.quad_storage_get = (key) => js_object(stored(key) ?? "");
  env.quad_storage_set = (key, text) => attempt(() => localStorage.setItem(get_js_object(key), get_js_object(text)));
}

function adaptInput() {
  const keycode = into_sapp_keycode;
  into_sapp_keycode = (code) => (code === "Backquote" ? INSERT_KEY : keycode(code));
  canvas.addEventListener("keydown", (event) => {
    const isTheDemos = event.ctrlKey && ["KeyS", "KeyL", "KeyR"].includes(event.code);
    if (isTheDemos && !event.shiftKey && !document.body.matches("[data-state=ended]")) event.preventDefault();
  });
  // Or a button that is released outside the window would stay down.
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextlost", () => fail(new Error("the browser took WebGL away.")));
  element("again").addEventListener("click", () => location.reload());
  element("close").addEventListener("click", () => {
    element("panel").hidden = true;
    canvas.focus();
  });
}

// miniquad reads the pixel ratio once. If the loader followed a later change, as when the page is
// zoomed, the two would disagree on the size of a point.
function holdPixelRatio() {
  const ratio = window.devicePixelRatio || 1;
  importObject.env.dpi_scale = dpi_scale = () => ratio;
}

// The first finger is the mouse, and its distance from a second one turns the wheel. macroquad
// would make each finger press the same button.
function fingersAsMouse({ mouse_move, mouse_down, mouse_up, mouse_wheel }) {
  // The wheel zooms by a factor of e for this many steps.
  const STEPS = 500;
  const fingers = new Map();
  let first;
  const spread = () => {
    const [a, b] = fingers.values();
    return b && Math.round(STEPS * Math.log(1 + Math.hypot(a.x - b.x, a.y - b.y)));
  };
  return (phase, id, x, y) => {
    const [began, moved] = [phase === SAPP_EVENTTYPE_TOUCHES_BEGAN, phase === SAPP_EVENTTYPE_TOUCHES_MOVED];
    const before = spread();
    if (began && fingers.size === 0) first = id;
    if (began || moved) fingers.set(id, { x, y });
    else fingers.delete(id);
    if (moved && before) mouse_wheel(0, spread() - before);
    if (id !== first) return;
    mouse_move(x, y);
    if (began) mouse_down(x, y, 0);
    else if (!moved) {
      mouse_up(x, y, 0);
      first = undefined;
    }
  };
}

async function download(file) {
  if (location.protocol === "file:") {
    throw new Error("a browser loads it only from a web server. In this folder, try: python3 -m http.server");
  }
  const response = await fetch(file);
  if (!response.ok) throw new Error(`the server answers ${response.status} for ${file}.`);
  return response.arrayBuffer();
}

async function start() {
  adaptInput();
  holdPixelRatio();
  register_plugins(plugins);
  adaptImports(importObject);
  addStorage(importObject);
  const { instance } = await WebAssembly.instantiate(await download("demo.wasm"), importObject);
  const frame = () => {
    isFrameStart = true;
    try {
      instance.exports.frame();
    } catch (error) {
      fail(error);
    }
  };
  wasm_memory = instance.exports.memory;
  wasm_exports = { ...instance.exports, frame, touch: fingersAsMouse(instance.exports) };
  init_plugins(plugins);
  document.body.dataset.state = "running";
  wasm_exports.main();
  // No window was opened: the run was headless, or its options were refused.
  if (!gl) end();
}

start()
  .catch(fail)
  .finally(() => element("loading").remove());
