// KWin's objects differ by version, so they are left untyped.
declare const workspace: any;
declare function callDBus(...args: any[]): void;
