/* global global */
import Clutter from "gi://Clutter";
import GLib from "gi://GLib";
import * as Main from "resource:///org/gnome/shell/ui/main.js";
import { focusedId, shellMode } from "./scene.js";
import { Refusal, after, drained } from "./util.js";

/** @typedef {{Keys: number, Clicks: number, Moves: number}} Activity */
/** @typedef {{window: number, grabbed: boolean, activity: Activity}} Aim */
/** @typedef {{symbol: number, code: number}} Key a keysym, and the evdev code to fall back on, or 0 */
/** @typedef {{type: number, arrived: () => void, pressed: (event: any) => void}} Awaited */

const { KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, SCROLL, TOUCH_BEGIN } = Clutter.EventType;
const [RELEASED, PRESSED] = [0, 1];

const astray = () => new Refusal("astray", "the keyboard no longer leads where it did");

/** The keys that the shell presses by itself, to reach a symbol. */
const LEVEL_KEYS = [Clutter.KEY_Shift_L, Clutter.KEY_ISO_Level3_Shift];

/**
 * Keeps keys from IBus, which would compose other text from them, and hand them on later to
 * whatever window has the focus then. The shell asks IBus only while it knows an input source.
 * @returns {() => void} undoes it
 */
function bypassInputMethod() {
  const source = Main.inputMethod._currentSource;
  if (source === undefined) throw new Error("this version's input method cannot be kept from changing keys");
  Main.inputMethod._currentSource = null;
  return () => {
    Main.inputMethod._currentSource ??= source;
  };
}

/**
 * Sends input through virtual devices, and counts the person's.
 *
 * No signal tells an extension of events that go to an app. But each one ends the
 * idle time, and during that callback it is the current event. So we learn both when
 * ours has been delivered and when one is not ours. It is also the last moment at which
 * a key can be kept from a window, by taking the focus away until the key has passed.
 */
export class Input {
  constructor() {
    const backend = global.stage.context?.get_backend() ?? Clutter.get_default_backend();
    this.seat = backend.get_default_seat();
    this.keyboard = this.seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
    this.pointer = this.seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
    /** @type {Activity} */
    this.activity = { Keys: 0, Clicks: 0, Moves: 0 };
    /** @type {Array<() => Promise<unknown>>} undo what is held or locked, oldest first */
    this.undo = [];
    /** @type {Map<number, Awaited>} by the event's time */
    this.awaited = new Map();
    /** @type {Map<boolean, any>} our devices, by whether they are the keyboard */
    this.devices = new Map();
    this.lastMs = 0;
    this.idleMonitor = global.backend.get_core_idle_monitor();
    this.watch = this.listen();
  }

  /** @returns {number} */
  listen() {
    return this.idleMonitor.add_user_active_watch(() => {
      this.watch = this.listen();
      const event = Clutter.get_current_event();
      if (event) this.note(event);
    });
  }

  /** @param {any} event */
  note(event) {
    const type = event.type();
    const isKey = type === KEY_PRESS || type === KEY_RELEASE;
    const awaited = this.awaited.get(event.get_time());
    if (awaited && !this.devices.has(isKey)) this.devices.set(isKey, event.get_source_device());
    if (event.get_source_device() === this.devices.get(isKey)) {
      if (type === KEY_PRESS) awaited?.pressed(event);
      if (type === awaited?.type) awaited?.arrived();
      return;
    }
    const repeated = event.get_flags() & Clutter.EventFlags.FLAG_REPEATED;
    if (type === KEY_PRESS && !repeated) this.activity.Keys++;
    if (type === BUTTON_PRESS || type === TOUCH_BEGIN) this.activity.Clicks++;
    if (type === MOTION || type === SCROLL) this.activity.Moves++;
  }

  /**
   * Sends events with a time of their own, and reports whether the one of that type was
   * delivered. One that the system drops shows by being overtaken.
   * @param {number} type
   * @param {(microseconds: number) => void} send
   * @param {Awaited["pressed"]} pressed is told of each key press, before it is handed on
   * @returns {Promise<boolean>}
   */
  async deliver(type, send, pressed = () => {}) {
    const [overtakeMs, giveUpMs] = [30, 5000];
    this.lastMs = Math.max(this.lastMs + 1, Math.floor(GLib.get_monotonic_time() / 1000));
    const ms = this.lastMs;
    const resume = type === KEY_PRESS || type === KEY_RELEASE ? bypassInputMethod() : () => {};
    let cancel = () => {};
    const delivered = await new Promise((resolve) => {
      this.awaited.set(ms % 2 ** 32, { type, pressed, arrived: () => resolve(true) });
      const overtake = () => this.deliver(MOTION, (t) => this.pointer.notify_relative_motion(t, 0, 0));
      cancel = type === MOTION
        ? after(giveUpMs, () => resolve(false))
        : after(overtakeMs, () => overtake().then(() => resolve(false)));
      send(ms * 1000);
    });
    cancel();
    await drained();
    resume();
    this.awaited.delete(ms % 2 ** 32);
    return delivered;
  }

  /**
   * Reports whether a key would go where it is aimed.
   * @param {Aim} aim
   */
  holds(aim) {
    const mode = shellMode();
    const alone = this.activity.Keys === aim.activity.Keys && this.activity.Clicks === aim.activity.Clicks;
    return alone && focusedId() === aim.window && (mode === "" || (mode !== "prompt" && aim.grabbed));
  }

  /** @param {Aim} aim */
  check(aim) {
    if (!this.holds(aim) || this.activity.Moves !== aim.activity.Moves) throw astray();
  }

  /**
   * Sends a key if the aim holds, both now and when the key is handed on. It reports whether
   * the layout had the key.
   * @param {Aim} aim
   * @param {number} type of the last event
   * @param {(microseconds: number) => void} send
   * @param {number} [symbol] that the key must prove to have
   */
  async strike(aim, type, send, symbol) {
    this.check(aim);
    /** @type {(() => void) | undefined} */
    let refocus;
    let missed = false;
    let judged = false;
    const delivered = await this.deliver(type, send, (event) => {
      const pressed = event.get_key_symbol();
      if (judged || LEVEL_KEYS.includes(pressed)) return;
      judged = true;
      missed = !this.holds(aim);
      if (missed || (symbol && pressed !== symbol)) refocus = this.unfocus();
    });
    refocus?.();
    if (missed) throw astray();
    return delivered && !refocus;
  }

  /** @returns {() => void} gives the focus back */
  unfocus() {
    const now = () => Math.max(this.lastMs, Math.floor(GLib.get_monotonic_time() / 1000)) % 2 ** 32;
    const window = global.display.focus_window;
    global.display.unset_input_focus(now());
    return () => {
      if (!global.display.focus_window) window?.focus(now());
    };
  }

  /**
   * @param {number} symbol
   * @returns {(microseconds: number) => void} strikes the key that has it
   */
  tap(symbol) {
    return (t) => {
      this.keyboard.notify_keyval(t, symbol, PRESSED);
      this.keyboard.notify_keyval(t, symbol, RELEASED);
    };
  }

  /**
   * Turns Caps Lock off, and perhaps Num Lock on, until release.
   * @param {boolean} keypad
   */
  async prepare(keypad) {
    const keymap = this.seat.get_keymap();
    const { SHIFT_MASK, CONTROL_MASK, MOD1_MASK, MOD4_MASK } = Clutter.ModifierType;
    if (this.undo.length === 0 && global.get_pointer()[2] & (SHIFT_MASK | CONTROL_MASK | MOD1_MASK | MOD4_MASK)) {
      throw new Error("a modifier key is being held down on the keyboard");
    }
    const toggles = [];
    if (keymap.get_caps_lock_state()) toggles.push(Clutter.KEY_Caps_Lock);
    if (keypad && !keymap.get_num_lock_state()) toggles.push(Clutter.KEY_Num_Lock);
    for (const symbol of toggles) {
      const toggle = () => this.deliver(KEY_RELEASE, this.tap(symbol));
      this.undo.push(toggle);
      await toggle();
    }
  }

  /**
   * Types up to the first character that the layout lacks, or that would go astray.
   * @param {Aim} aim
   * @param {string} text
   */
  async type(aim, text) {
    /** @type {Record<string, number>} */
    const named = { "\n": Clutter.KEY_Return, "\t": Clutter.KEY_Tab };
    let typed = 0;
    try {
      await this.prepare(false);
      for (const char of text) {
        // The shell finds such characters also on keys that apps ignore, or at levels that it cannot reach.
        if (char > "~" && Main.inputMethod.currentFocus) break;
        const symbol = named[char] ?? Clutter.unicode_to_keysym(char.codePointAt(0));
        if (!(await this.strike(aim, KEY_RELEASE, this.tap(symbol), symbol))) break;
        typed++;
      }
      return { typed };
    } catch (error) {
      if (error instanceof Refusal) return { typed, astray: true };
      throw error;
    } finally {
      await this.release();
    }
  }

  /**
   * Enters text as an input method does, and reports whether the app takes such text.
   * @param {Aim} aim
   * @param {string} text
   */
  async commit(aim, text) {
    this.check(aim);
    if (!Main.inputMethod.currentFocus) return false;
    Main.inputMethod.commit(text);
    await drained();
    return true;
  }

  /**
   * Presses a key until release, or strikes it at once.
   * @param {Aim | null} aim null for a modifier of the pointer
   * @param {Key} key
   * @param {boolean} hold
   */
  async press(aim, key, hold) {
    const onKeypad = key.symbol >= Clutter.KEY_KP_Multiply && key.symbol <= Clutter.KEY_KP_9;
    if (aim) await this.prepare(onKeypad);
    /** @type {Array<(microseconds: number, state: number) => void>} */
    const ways = [];
    if (!onKeypad) ways.push((t, state) => this.keyboard.notify_keyval(t, key.symbol, state));
    if (key.code) ways.push((t, state) => this.keyboard.notify_key(t, key.code, state));
    for (const way of ways) {
      const type = hold ? KEY_PRESS : KEY_RELEASE;
      /** @param {number} t */
      const send = (t) => {
        way(t, PRESSED);
        if (hold) this.undo.push(() => this.deliver(KEY_RELEASE, (later) => way(later, RELEASED)));
        else way(t, RELEASED);
      };
      if (await (aim ? this.strike(aim, type, send) : this.deliver(type, send))) return true;
    }
    return false;
  }

  /** @param {{x: number, y: number}} to */
  async move(to) {
    if (!(await this.deliver(MOTION, (t) => this.pointer.notify_absolute_motion(t, to.x, to.y)))) {
      throw new Error("the shell did not take the pointer's move");
    }
  }

  /** @param {number} button held until release */
  button(button) {
    this.undo.push(() => this.deliver(BUTTON_RELEASE, (t) => this.pointer.notify_button(t, button, RELEASED)));
    return this.deliver(BUTTON_PRESS, (t) => this.pointer.notify_button(t, button, PRESSED));
  }

  /**
   * @param {"UP" | "DOWN" | "LEFT" | "RIGHT"} direction
   * @param {number} notches
   */
  async scroll(direction, notches) {
    for (let i = 0; i < notches; i++) {
      await this.deliver(SCROLL, (t) => {
        this.pointer.notify_discrete_scroll(t, Clutter.ScrollDirection[direction], Clutter.ScrollSource.WHEEL);
      });
    }
  }

  /** Lets go of everything, newest first. */
  async release() {
    for (let undo = this.undo.pop(); undo; undo = this.undo.pop()) await undo();
  }

  /** Destroying a device releases what it holds. */
  destroy() {
    this.idleMonitor.remove_watch(this.watch);
    this.keyboard.run_dispose();
    this.pointer.run_dispose();
  }
}
