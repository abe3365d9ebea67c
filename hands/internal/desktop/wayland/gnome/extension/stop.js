/* global global */
import Clutter from "gi://Clutter";
import Meta from "gi://Meta";
import Shell from "gi://Shell";
import St from "gi://St";
import * as Main from "resource:///org/gnome/shell/ui/main.js";
import * as PanelMenu from "resource:///org/gnome/shell/ui/panelMenu.js";
import { after } from "./util.js";

/** The person's two ways to stop the agent: a button in the top bar while it acts, and a key. */
export class Stopper {
  /** @param {() => void} stop */
  constructor(stop) {
    const label = new St.Label({ text: "Agent at work: Stop", y_align: Clutter.ActorAlign.CENTER });
    const button = new St.Button({ child: label, style: "background: #b3261e; color: white; padding: 0 12px;" });
    button.connect("clicked", stop);
    this.indicator = new PanelMenu.Button(0, "Stop the agent", true);
    this.indicator.add_child(button);
    Main.panel.addToStatusArea("hands-mcp", this.indicator);
    this.indicator.hide();
    this.cancelHiding = () => {};

    this.action = global.display.grab_accelerator("<Control><Super>BackSpace", Meta.KeyBindingFlags.NONE);
    Main.wm.allowKeybinding(Meta.external_binding_name_for_action(this.action), Shell.ActionMode.ALL);
    this.handler = global.display.connect("accelerator-activated", (/** @type {any[]} */ ...[, action]) => {
      if (action === this.action) stop();
    });
  }

  /** Shows the button, for long enough to last through a model's pause for thought. */
  show() {
    const lingerMs = 30000;
    this.indicator.show();
    this.cancelHiding();
    this.cancelHiding = after(lingerMs, () => this.indicator.hide());
  }

  destroy() {
    this.cancelHiding();
    this.indicator.destroy();
    global.display.disconnect(this.handler);
    global.display.ungrab_accelerator(this.action);
  }
}
