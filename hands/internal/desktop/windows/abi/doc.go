// Package abi has the constants, structures, vtable slots and GUIDs of 64-bit
// Windows that we use, under their names in C. Its test has a C compiler check
// every one against the mingw-w64 headers.
//
// A slot is named INTERFACE_METHOD. A field has its C name with a capital, unless
// a tag c:"name" gives another.
package abi
