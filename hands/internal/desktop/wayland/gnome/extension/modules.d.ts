// The shell's own modules differ by version, so they are left untyped.
declare module "gi://*";
declare module "resource:///*";
declare const global: any;
declare module "system";
