/* global global */
import Clutter from "gi://Clutter";
import Gio from "gi://Gio";
import GLib from "gi://GLib";
import Meta from "gi://Meta";
import Shell from "gi://Shell";
import St from "gi://St";
import * as Main from "resource:///org/gnome/shell/ui/main.js";
import System from "system";
import { Refusal, after, finished } from "./util.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {Box} rect */
const box = (rect) => ({ x: rect.x, y: rect.y, width: rect.width, height: rect.height });

/** @param {any} window */
const idOf = (window) => window?.get_stable_sequence() ?? 0;

/** Reports whether the keyboard is in one of the dialogs that a shortcut opens, and that hold no secret. */
function inPlainDialog() {
  for (let actor = global.stage.get_key_focus(); actor; actor = actor.get_parent()) {
    const parts = [actor, actor.dialogLayout?._dialog];
    const styles = parts.flatMap((part) => part?.style_class?.split(" ") ?? []);
    if (styles.includes("run-dialog") || styles.includes("end-session-dialog")) return true;
  }
  return false;
}

/** Says what of the shell's own has taken the input, if anything. */
export function shellMode() {
  const { SYSTEM_MODAL, LOCK_SCREEN, UNLOCK_SCREEN, LOGIN_SCREEN, LOOKING_GLASS } = Shell.ActionMode;
  if (Main.actionMode === SYSTEM_MODAL && inPlainDialog()) return "dialog";
  if (Main.actionMode & (SYSTEM_MODAL | LOCK_SCREEN | UNLOCK_SCREEN | LOGIN_SCREEN | LOOKING_GLASS)) return "prompt";
  if (Main.overview.visible) return "overview";
  const keyFocus = global.stage.get_key_focus();
  const inChrome = !global.display.focus_window && keyFocus && keyFocus !== global.stage;
  return Main.modalCount > 0 || inChrome ? "menu" : "";
}

export const focusedId = () => idOf(global.display.focus_window);

/** @returns {any[]} from front to back */
function windowActors() {
  return global.get_window_actors().filter((/** @type {any} */ actor) => actor.meta_window).reverse();
}

/** @returns {any[]} with those of windows that are closing */
function drawnActors() {
  const closing = global.window_group.get_children().filter((/** @type {any} */ a) => a instanceof Meta.WindowActor);
  return [...new Set([...windowActors(), ...closing])];
}

/** @param {any} window */
function isShown(window) {
  const workspace = global.workspace_manager.get_active_workspace();
  return window.showing_on_its_workspace() && window.located_on_workspace(workspace);
}

/** Reports whether a window has been moved, hidden, shown or restacked since the last frame. */
function stageLags() {
  const actors = windowActors();
  if (actors.some((actor) => actor.visible !== isShown(actor.meta_window))) return true;
  const visible = actors.filter((actor) => actor.visible);
  if (visible.some((actor) => actor.mapped && !actor.has_allocation())) return true;
  const drawn = visible.map((actor) => actor.meta_window).reverse();
  const stacked = global.display.sort_windows_by_stacking(drawn);
  return drawn.some((window, i) => window !== stacked[i]);
}

/** @param {any} actor */
const isAnimated = (actor) => ["scale-x", "scale-y", "opacity"].some((name) => actor.get_transition(name));

async function nextFrame() {
  const limitMs = 1000; // for a shell that draws none
  let handler = 0;
  let cancel = () => {};
  await new Promise((resolve) => {
    handler = global.stage.connect("after-update", resolve);
    cancel = after(limitMs, () => resolve(undefined));
    global.stage.schedule_update();
  });
  global.stage.disconnect(handler);
  cancel();
}

/** Resolves once pictures and clicks follow the windows as they are now. */
export async function caughtUp() {
  const longestAnimationMs = 600;
  const giveUp = GLib.get_monotonic_time() + 1000 * longestAnimationMs;
  if (stageLags()) await nextFrame(); // only one: a window with nothing drawn yet lags for as long as it likes
  while (drawnActors().some(isAnimated) && GLib.get_monotonic_time() < giveUp) await nextFrame();
}

/** @param {any} window */
function describe(window) {
  const { NORMAL, DIALOG, MODAL_DIALOG, UTILITY, SPLASHSCREEN } = Meta.WindowType;
  const type = window.get_window_type();
  return {
    id: idOf(window),
    pid: Math.max(0, window.get_pid()),
    class: window.get_wm_class() ?? "",
    instance: window.get_wm_class_instance() ?? "",
    sandbox: window.get_sandboxed_app_id() ?? "",
    title: window.get_title() ?? "",
    frame: box(window.get_frame_rect()),
    buffer: box(window.get_buffer_rect()),
    client: box(window.frame_rect_to_client_rect(window.get_frame_rect())),
    popup: ![NORMAL, DIALOG, MODAL_DIALOG, UTILITY, SPLASHSCREEN].includes(type) || window.is_override_redirect(),
    passive: type === Meta.WindowType.TOOLTIP,
    dialog: type === DIALOG || type === MODAL_DIALOG || window.get_transient_for() !== null,
    hidden: !isShown(window),
    x11: window.get_client_type() === Meta.WindowClientType.X11,
  };
}

export function scene() {
  // Where the shell enlarges itself, its coordinates are pixels already.
  const inPixels = St.ThemeContext.get_for_stage(global.stage).scale_factor > 1;
  return {
    monitors: Main.layoutManager.monitors.map((/** @type {any} */ monitor) => ({
      bounds: box(monitor),
      scale: inPixels ? 1 : global.display.get_monitor_scale(monitor.index),
      primary: monitor.index === Main.layoutManager.primaryIndex,
    })),
    windows: windowActors().map((actor) => describe(actor.meta_window)),
    focus: focusedId(),
    shell: shellMode(),
  };
}

export function cursor() {
  const [x, y] = global.get_pointer();
  return { x, y };
}

/**
 * Says what would get a click.
 * @param {{x: number, y: number}} at
 */
export function hit(at) {
  let actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, at.x, at.y);
  if (actor === global.stage) return { window: 0, chrome: false };
  while (actor && !actor.meta_window && !(actor instanceof Meta.BackgroundActor)) actor = actor.get_parent();
  return { window: idOf(actor?.meta_window), chrome: !actor };
}

/**
 * Takes a picture without the windows that are not listed, wherever the shell draws them.
 * @param {Box} area
 * @param {number} scale pixels to the point
 * @param {number} strips the most PNGs that it may come in, one below the other
 * @param {number[]} shown
 */
export async function capture(area, scale, strips, shown) {
  const withheld = drawnActors().filter((actor) => !shown.includes(idOf(actor.meta_window)));
  const now = scene();
  if (now.shell === "prompt") throw new Refusal("unsafe", "the shell is showing a prompt");
  // The overview and the switcher write titles, and a resize is drawn from a copy.
  if (withheld.length > 0 && (now.shell !== "" || withheld.some((actor) => actor.__animationInfo))) {
    throw new Refusal("unsafe", "the shell's overview, menu or animation could show a denied window");
  }

  const parts = withheld.flatMap((actor) => actor.get_children()).filter((part) => part.visible);
  parts.forEach((part) => part.hide());
  let texture;
  try {
    texture = paint(area, scale);
  } finally {
    parts.forEach((part) => part.show());
  }
  const files = await Promise.all(encode(texture, strips));
  discard(texture);
  const data = Gio.MemoryOutputStream.new_resizable();
  for (const file of files) data.write_bytes(file, null);
  data.close(null);
  return { scene: now, sizes: files.map((file) => file.get_size()), data: data.steal_as_bytes() };
}

/**
 * @param {Box} area
 * @param {number} scale
 * @returns {any} a texture
 */
function paint(area, scale) {
  const rectangle = Object.assign(global.stage.peek_stage_views()[0].layout, area); // its class differs by version
  const colours = global.stage.paint_to_content.length > 3 ? [null] : []; // an argument since GNOME 50
  const flags = Clutter.PaintFlag.NO_CURSORS | Clutter.PaintFlag.CLEAR;
  return global.stage.paint_to_content(rectangle, scale, ...colours, flags).get_texture();
}

/**
 * Makes a PNG of each strip, on a thread of its own.
 * @param {any} texture
 * @param {number} strips
 */
function encode(texture, strips) {
  const leastRows = 128;
  const height = texture.get_height();
  const rows = Math.max(leastRows, Math.ceil(height / strips));
  return Array.from({ length: Math.ceil(height / rows) }, async (_, i) => {
    const stream = Gio.MemoryOutputStream.new_resizable();
    const noCursor = [null, 0, 0, 1];
    await finished(Shell.Screenshot, "composite_to_stream", "composite_to_stream_finish",
      texture, 0, i * rows, texture.get_width(), Math.min(rows, height - i * rows), 1, ...noCursor, stream);
    stream.close(null);
    return stream.steal_as_bytes();
  });
}

let discardedPixels = 0;

/**
 * Has pictures freed now and then. The collector cannot see how large they are.
 * @param {any} texture
 */
function discard(texture) {
  const mostPixels = 16e6; // of eight bytes, with the copy that was encoded
  const replyTimeMs = 100;
  discardedPixels += texture.get_width() * texture.get_height();
  if (discardedPixels < mostPixels) return;
  discardedPixels = 0;
  after(replyTimeMs, () => System.gc());
}

/** Closes the overview, which would keep the keyboard from an app that opens. */
export const leaveOverview = () => Main.overview.hide();

/**
 * @param {number} id
 * @param {string} action
 * @param {Box} to
 */
export function manage(id, action, to) {
  const window = windowActors().find((actor) => idOf(actor.meta_window) === id)?.meta_window;
  if (!window) throw new Refusal("gone", "the window has gone");
  const both = window.is_maximized ? [] : [Meta.MaximizeFlags.BOTH]; // the argument went in GNOME 49
  const time = global.display.get_current_time_roundtrip();
  const frame = window.get_frame_rect();
  if (action === "move" || action === "resize") window.unmaximize(...both);
  switch (action) {
    case "move":
      return window.move_frame(true, to.x, to.y);
    case "resize":
      return window.move_resize_frame(true, frame.x, frame.y, to.width, to.height);
    case "minimize":
      return window.minimize();
    case "maximize":
      return window.maximize(...both);
    case "close":
      return window.delete(time);
    case "kill":
      return window.kill();
    default:
      return Main.activateWindow(window, time);
  }
}
