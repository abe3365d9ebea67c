// Package source groups the places that lines come from: SVG files, text,
// pictures, formulas, doodles and test cards. None of them knows about scenes.
package source
