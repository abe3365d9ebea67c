// This runs inside KWin, 5.27 or 6, for as long as one server is connected. A script can
// only make calls, so it asks the server for a request, and gives its reply with the next ask.
// Qt 5's engine knows ES2016.
/* global workspace, callDBus */
/// <reference path="kwin.d.ts" />

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const isKWin6 = workspace.windowList !== undefined;
const activeProperty = isKWin6 ? "activeWindow" : "activeClient";

/** @param {Box} rect */
const box = (rect) => ({ x: rect.x, y: rect.y, width: rect.width, height: rect.height });

/** @param {any} window */
const idOf = (window) => (window ? parseInt(String(window.internalId).replace("{", "").slice(0, 8), 16) : 0);

/** @param {any} window */
const isKWinsOwn = (window) => String(window).includes("InternalWindow");

/**
 * Its one point may have been rounded up to whole pixels.
 * @param {any} window
 */
const isSpeck = (window) =>
  window.utility && window.bufferGeometry.width < 2 && String(window).includes("LayerShell");

/** @returns {any[]} from front to back */
function stack() {
  const all = isKWin6 ? workspace.stackingOrder : workspace.clientList();
  const list = [];
  for (let i = 0; i < all.length; i++) list.push(all[i]);
  if (!isKWin6) list.sort((a, b) => a.stackingOrder - b.stackingOrder);
  return list.filter((window) => !window.deleted).reverse();
}

/** @param {number} id */
const find = (id) => stack().find((window) => idOf(window) === id);

/** @param {any} window */
function isHidden(window) {
  const onDesktop = isKWin6
    ? window.desktops.includes(workspace.currentDesktop)
    : window.desktop === workspace.currentDesktop;
  const inActivity = window.activities.length === 0 || window.activities.includes(workspace.currentActivity);
  return Boolean(window.minimized || window.hidden || !inActivity || !(onDesktop || window.onAllDesktops));
}

/**
 * KWin 5 does not say. There a native window's buffer has no title bar, and its frame no shadow.
 * @param {any} window
 */
function clientBox(window) {
  if (isKWin6) return box(window.clientGeometry);
  return box(window.bufferGeometry.height < window.frameGeometry.height ? window.bufferGeometry : window.frameGeometry);
}

/** @param {any} window */
function describe(window) {
  const ordinary = window.normalWindow || window.dialog || window.utility || window.splash;
  const x11 = /X11|Xwayland/.test(String(window));
  return {
    id: idOf(window),
    handle: String(window.internalId),
    pid: Math.max(0, window.pid),
    class: String(window.resourceClass),
    instance: String(window.resourceName),
    sandbox: String(window.desktopFileName || ""),
    title: String(window.caption),
    frame: box(window.frameGeometry),
    buffer: box(window.bufferGeometry),
    client: clientBox(window),
    popup: Boolean(!ordinary || window.popupWindow || window.managed === false),
    passive: Boolean(window.tooltip || window.onScreenDisplay || window.dndIcon),
    floats: Boolean(window.tooltip || window.popupWindow),
    dialog: Boolean(window.dialog || window.transient),
    hidden: isHidden(window),
    x11,
    menusUnlisted: x11 && !isKWin6,
  };
}

/** Reports whether KWin shows its window switcher or window menu. */
const showsOwnMenu = () => stack().some((w) => isKWinsOwn(w) && !w.onScreenDisplay && !w.outline && !isHidden(w));

/** @param {any} window */
function activate(window) {
  workspace[activeProperty] = window;
}

// The server's latch: see speck.go.
(isKWin6 ? workspace.windowAdded : workspace.clientAdded).connect((/** @type {any} */ window) => {
  if (!isSpeck(window)) return;
  window.damaged.connect(() => {
    // It ends at its own size, so that KWin has no cause to configure it by itself.
    for (const width of [3, 1]) window.frameGeometry = Object.assign(box(window.frameGeometry), { width });
  });
});

/** @type {Record<string, (window: any, to: Box) => void>} */
const actions = {
  move(window, to) {
    window.setMaximize(false, false);
    window.frameGeometry = Object.assign(box(window.frameGeometry), { x: to.x, y: to.y });
  },
  resize(window, to) {
    window.setMaximize(false, false);
    window.frameGeometry = Object.assign(box(window.frameGeometry), { width: to.width, height: to.height });
  },
  minimize(window) {
    window.minimized = true;
  },
  maximize: (window) => window.setMaximize(true, true),
  close: (window) => window.closeWindow(),
  focus: activate,
  unminimize: activate,
};

/** @type {Record<string, (...args: any[]) => unknown>} */
const methods = {
  idle: () => null,
  scene: () => ({
    windows: stack().filter((window) => !isKWinsOwn(window) && !isSpeck(window)).map(describe),
    focus: idOf(workspace[activeProperty]),
    menu: showsOwnMenu(),
    partial: !isKWin6,
  }),
  cursor: () => ({ x: workspace.cursorPos.x, y: workspace.cursorPos.y }),
  aimed: (id, grabbed) => idOf(workspace[activeProperty]) === id && (grabbed || !showsOwnMenu()),
  manage(id, action, to) {
    const window = find(id);
    if (window) actions[action](window, to);
    return Boolean(window);
  },
};

/**
 * @param {string} server its name on the bus
 * @param {string} reply to the request before
 */
// eslint-disable-next-line no-unused-vars -- the server adds the first call
function serve(server, reply) {
  callDBus(server, "/hands", "devicemcp.Hands", "Next", reply, (/** @type {string} */ text) => {
    const request = JSON.parse(text);
    let outcome;
    try {
      outcome = { result: methods[request.method](...request.args) };
    } catch (error) {
      outcome = { error: String(error) };
    }
    serve(server, JSON.stringify(outcome));
  });
}
