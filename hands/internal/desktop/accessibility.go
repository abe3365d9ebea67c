package desktop

import "context"

// Accessibility is the structure that apps publish for assistive technology.
type Accessibility interface {
	// Tree walks a running app parent first, and stops at the limits.
	// An app that publishes no tree is ErrNotFound.
	Tree(ctx context.Context, app App, limits TreeLimits) (Tree, error)
	// Locate reads the element ref again, with its app and window.
	// One that is gone, off screen or now another element is ErrNotFound.
	Locate(ctx context.Context, ref string) (Located, error)
}
