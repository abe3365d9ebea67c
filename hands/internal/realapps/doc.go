// Package realapps holds only tests: whole tasks in the apps that people use, done
// through the built server and checked from outside it. They are tagged desktop,
// and `make test-desktop` runs them.
//
// A task says what it wants done, and an agent turns that into calls: one by
// names, and one with only pointer, keyboard and the element tree. A task knows
// no driver. What differs between desktops is behind the interface stage.
package realapps
