// Package checks tests the three products whole, from outside: installing and
// releasing them, the manual, clients that others wrote, and careless input.
package checks
