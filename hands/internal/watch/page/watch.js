/** @typedef {{time: string, tool: string, target: string, outcome: string}} Call */
/** @typedef {{desktop: number, stopped: boolean, taken_over: boolean, calls: Call[]}} State */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
// A canvas, since an image has no size while it loads, and a click then no place.
const picture = /** @type {HTMLCanvasElement} */ (element("screen"));
const keys = /** @type {HTMLTextAreaElement} */ (element("keys"));
const takeButton = /** @type {HTMLButtonElement} */ (element("take"));

const refreshMs = 500;
const pause = () => new Promise((resolve) => setTimeout(resolve, refreshMs));

/** @type {State} */
let state = { desktop: 0, stopped: false, taken_over: false, calls: [] };

function statusText() {
  if (state.taken_over) return "You have the desktop. The agent is paused and sees nothing until you hand back.";
  if (state.stopped) return "Stopped. Every call is refused until you resume.";
  if (state.desktop === 0) return "No private desktop is running. It starts with the agent's first call.";
  return `Watching desktop ${state.desktop}.`;
}

/** @param {Call} call */
function listItem(call) {
  const item = document.createElement("li");
  const detail = document.createElement("small");
  const outcome = call.outcome === "started" ? "running" : call.outcome;
  item.textContent = `${call.tool}: ${outcome}`;
  item.classList.toggle("failed", outcome !== "ok" && outcome !== "running");
  detail.textContent = `${new Date(call.time).toLocaleTimeString()} ${call.target}`;
  item.append(detail);
  return item;
}

/**
 * Leaves equal text alone, so that a screen reader does not say it again.
 * @param {string} id
 * @param {string} text
 */
function say(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

async function refresh() {
  state = await (await fetch("state")).json();
  say("status", statusText());
  say("stop", state.stopped ? "Resume" : "Stop");
  say("take", state.taken_over ? "Hand back" : "Take over");
  takeButton.disabled = state.desktop === 0;
  keys.hidden = !state.taken_over;
  element("hint").hidden = !state.taken_over;
  element("calls").replaceChildren(...state.calls.map(listItem));
}

async function followState() {
  for (;;) {
    await refresh().catch(() => say("status", "Not connected. Run hands-mcp watch again, and open its new address."));
    await pause();
  }
}

/** @param {ImageBitmap} frame */
function draw(frame) {
  picture.width = frame.width;
  picture.height = frame.height;
  picture.getContext("2d")?.drawImage(frame, 0, 0);
  frame.close();
}

async function followScreen() {
  let digest = "";
  for (;;) {
    const reply = await fetch(`frame?after=${digest}`).catch(() => null);
    const frame = reply?.status === 200 ? await reply.blob().then(createImageBitmap).catch(() => null) : null;
    picture.hidden = !reply?.ok;
    if (frame) {
      digest = reply?.headers.get("Frame-Digest") ?? "";
      draw(frame);
    } else if (!reply?.ok) {
      digest = "";
      await pause();
    }
  }
}

/**
 * @param {string} path
 * @param {object} [body]
 */
async function post(path, body) {
  const reply = await fetch(path, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const why = reply ? await reply.text() : "the viewer does not answer";
  say("problem", reply?.ok ? "" : `That did not work: ${why}`);
}

let queue = Promise.resolve();
let queued = 0;

/**
 * Sends input in the order in which it happened.
 * @param {object} input
 */
function send(input) {
  queued++;
  queue = queue.then(async () => {
    await post("input", input);
    queued--;
  });
}

/** @param {KeyboardEvent | MouseEvent} event */
function modifiers(event) {
  const held = { ctrl: event.ctrlKey || event.metaKey, alt: event.altKey, shift: event.shiftKey };
  return Object.entries(held).flatMap(([name, down]) => (down ? [name] : []));
}

/**
 * @param {string} kind
 * @param {MouseEvent} event
 */
function pointerInput(kind, event) {
  const box = picture.getBoundingClientRect();
  const scale = picture.width / box.width;
  return {
    kind,
    x: (event.clientX - box.left) * scale,
    y: (event.clientY - box.top) * scale,
    button: ["left", "middle", "right"][event.button] ?? "left",
    modifiers: modifiers(event),
  };
}

keys.addEventListener("pointerdown", (event) => {
  keys.setPointerCapture(event.pointerId);
  send(pointerInput("down", event));
});
keys.addEventListener("pointerup", (event) => send(pointerInput("up", event)));
keys.addEventListener("pointermove", (event) => {
  if (queued === 0) send(pointerInput("move", event));
});
keys.addEventListener("contextmenu", (event) => event.preventDefault());
keys.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (queued > 0) return;
  send({ ...pointerInput("scroll", event), dx: -Math.sign(event.deltaX), dy: -Math.sign(event.deltaY) });
});

const namedKey = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+|F\d+)$/;

// Characters and pastes are left to the text area, which knows the person's layout.
keys.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.shiftKey) {
    takeButton.focus();
    return;
  }
  const command = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const shortcut = command && event.key.length === 1 && event.key.toLowerCase() !== "v";
  if (event.isComposing || !(shortcut || namedKey.test(event.key))) return;
  event.preventDefault();
  const name = { Delete: "ForwardDelete", " ": "Space" }[event.key] ?? event.key;
  send({ kind: "chord", text: [...modifiers(event), name].join("+") });
});

function sendText() {
  if (keys.value !== "") send({ kind: "text", text: keys.value });
  keys.value = "";
}

keys.addEventListener("compositionend", sendText);
keys.addEventListener("input", (event) => {
  if (!(event instanceof InputEvent && event.isComposing)) sendText();
});

element("stop").addEventListener("click", async () => {
  await post(state.stopped ? "resume" : "stop");
  await refresh();
});

takeButton.addEventListener("click", async () => {
  const path = state.taken_over ? "hand-back" : "take-over";
  await queue;
  await post(path);
  await refresh();
  if (state.taken_over) keys.focus();
});

followState();
followScreen();
