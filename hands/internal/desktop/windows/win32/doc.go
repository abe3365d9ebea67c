// Package win32 is the calls behind windows.System, made without cgo. Every
// number and layout that they use is in package abi.
package win32
