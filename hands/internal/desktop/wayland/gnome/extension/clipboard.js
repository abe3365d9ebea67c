/* global global */
import Gio from "gi://Gio";
import Meta from "gi://Meta";
import St from "gi://St";
import { finished } from "./util.js";

const clipboard = Meta.SelectionType.SELECTION_CLIPBOARD;

/** @param {string} text */
export const select = (text) => St.Clipboard.get_default().set_text(St.ClipboardType.PRIMARY, text);

export const clipboardTypes = () => global.display.get_selection().get_mimetypes(clipboard);

/**
 * @param {string} type
 * @param {number} most bytes
 * @param {any} cancellable
 */
export async function clipboardData(type, most, cancellable) {
  const stream = Gio.MemoryOutputStream.new_resizable();
  await finished(global.display.get_selection(), "transfer_async", "transfer_finish",
    clipboard, type, most, stream, cancellable);
  stream.close(null);
  return { data: stream.steal_as_bytes() };
}
