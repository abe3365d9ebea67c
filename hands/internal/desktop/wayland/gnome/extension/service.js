// The extension serves hands-mcp on a socket in the runtime folder, which sandboxes do not
// see, and only to the programs that `hands-mcp setup` has named. A request is a line of JSON,
// {id, method, args}. Its reply is a line, {id, result, error, kind, size}, and then size bytes.
import Gio from "gi://Gio";
import GLib from "gi://GLib";
import * as Main from "resource:///org/gnome/shell/ui/main.js";
import { clipboardData, clipboardTypes, select } from "./clipboard.js";
import { Input } from "./input.js";
import { capture, caughtUp, cursor, hit, leaveOverview, manage, scene } from "./scene.js";
import { Stopper } from "./stop.js";
import { Refusal, after, finished } from "./util.js";

/** @typedef {{programs: string[], kill_switch: string}} Grant */

/** @param {string} path */
const readText = (path) => new TextDecoder().decode(GLib.file_get_contents(path)[1]);

/**
 * Identifies a file by device and inode, which a sandbox cannot fake as it can a path.
 * @param {string} path
 */
function identity(path) {
  try {
    return Gio.File.new_for_path(path).query_info("id::file", 0, null).get_attribute_string("id::file");
  } catch {
    return null;
  }
}

/**
 * @param {number} pid
 * @param {Grant} grant
 */
function isGranted(pid, grant) {
  const program = identity(`/proc/${pid}/exe`);
  const inFlatpak = GLib.file_test(`/proc/${pid}/root/.flatpak-info`, GLib.FileTest.EXISTS);
  return program !== null && !inFlatpak && grant.programs.map(identity).includes(program);
}

export class Service {
  /**
   * @param {string} folder the extension's own
   * @param {string} version
   */
  constructor(folder, version) {
    this.folder = folder;
    this.version = version;
    /** @type {Map<any, string>} each connection's kill switch */
    this.clients = new Map();
    /** @type {Input | null} */
    this.input = null;
    /** @type {any} the connection that last sent input */
    this.actor = null;
    this.stopper = new Stopper(() => this.stopAgents());

    this.socket = `${GLib.get_user_runtime_dir()}/hands-mcp-shell`;
    GLib.unlink(this.socket);
    this.listener = new Gio.SocketService();
    this.listener.add_address(Gio.UnixSocketAddress.new(this.socket), Gio.SocketType.STREAM, 0, null);
    this.listener.connect("incoming", (/** @type {any[]} */ ...[, connection]) => {
      this.serve(connection)
        .catch((error) => console.warn(`hands-mcp: ${error}`))
        .finally(() => this.part(connection));
      return true;
    });
  }

  /** @returns {Grant} as it is now, so that it can change without a new login */
  grant() {
    return JSON.parse(readText(`${this.folder}/grant.json`));
  }

  stopAgents() {
    for (const path of new Set([this.grant().kill_switch, ...this.clients.values()])) {
      if (path === "" || GLib.file_test(path, GLib.FileTest.EXISTS)) continue;
      GLib.mkdir_with_parents(GLib.path_get_dirname(path), 0o700);
      GLib.file_set_contents(path, "stopped from GNOME Shell\n");
      Main.notify("The agent is stopped", `To let it go on, delete ${path}`);
    }
  }

  /** @param {any} connection */
  async serve(connection) {
    const lines = new Gio.DataInputStream({ base_stream: connection.input_stream, close_base_stream: false });
    const granted = isGranted(connection.socket.get_credentials().get_unix_pid(), this.grant());
    const pid = new Gio.Credentials().get_unix_pid();
    await this.write(connection, { result: { version: this.version, granted, pid } });
    if (!granted) return;
    this.clients.set(connection, "");
    this.input ??= new Input();
    const methods = this.methods(connection, this.input);
    let writing = Promise.resolve();
    for (;;) {
      const [line] = await finished(lines, "read_line_async", "read_line_finish_utf8", GLib.PRIORITY_DEFAULT, null);
      if (line === null) return;
      const { id, method, args } = JSON.parse(line);
      (async () => ({ id, result: await methods[method](...args) }))()
        .catch((error) => ({ id, error: String(error.message), kind: error instanceof Refusal ? error.kind : "" }))
        .then((reply) => {
          writing = writing.then(() => this.write(connection, reply)).catch(() => {});
        });
    }
  }

  /**
   * @param {any} connection
   * @param {Input} input
   * @returns {Record<string, (...args: any[]) => unknown>}
   */
  methods(connection, input) {
    /** @param {(...args: any[]) => unknown} method */
    const acting = (method) => (/** @type {any[]} */ ...args) => {
      this.actor = connection;
      this.stopper.show();
      return method.apply(input, args);
    };
    /** @param {(...args: any[]) => unknown} method */
    const looking = (method) => async (/** @type {any[]} */ ...args) => {
      await caughtUp();
      return method(...args);
    };
    return {
      hello: (killSwitch) => void this.clients.set(connection, killSwitch),
      scene: looking(() => ({ ...scene(), activity: input.activity })),
      activity: () => input.activity,
      cursor,
      hit: looking(hit),
      capture: looking(capture),
      clipboardTypes,
      clipboardData: (type, most, limitMs) => {
        const cancellable = new Gio.Cancellable();
        return clipboardData(type, most, cancellable).finally(after(limitMs, () => cancellable.cancel()));
      },
      select,
      manage: acting(manage),
      leaveOverview: acting(leaveOverview),
      move: acting(input.move),
      button: acting(input.button),
      scroll: acting(input.scroll),
      type: acting(input.type),
      commit: acting(input.commit),
      press: acting(input.press),
      release: () => (this.actor === connection ? input.release() : undefined),
    };
  }

  /**
   * @param {any} connection
   * @param {any} reply whose result's data, if any, follows the line
   */
  async write(connection, reply) {
    const data = reply.result?.data;
    delete reply.result?.data;
    const line = new TextEncoder().encode(`${JSON.stringify({ ...reply, size: data?.get_size() ?? 0 })}\n`);
    for (const bytes of data ? [new GLib.Bytes(line), data] : [new GLib.Bytes(line)]) {
      for (let sent = 0; sent < bytes.get_size(); ) {
        const rest = bytes.new_from_bytes(sent, bytes.get_size() - sent);
        sent += await finished(connection.output_stream, "write_bytes_async", "write_bytes_finish",
          rest, GLib.PRIORITY_DEFAULT, null);
      }
    }
  }

  /**
   * Lets go of what a server held, however it has ended.
   * @param {any} connection
   */
  async part(connection) {
    this.clients.delete(connection);
    connection.socket.close();
    if (this.actor === connection) await this.input?.release();
  }

  destroy() {
    this.listener.stop();
    this.listener.close();
    GLib.unlink(this.socket);
    for (const connection of this.clients.keys()) connection.socket.shutdown(true, true);
    this.input?.destroy();
    this.input = null;
    this.stopper.destroy();
  }
}
