//go:build unix

package filedir

// MakePrivate keeps other users out of a file that was made with the mode 0600.
// Here the mode has done that.
func MakePrivate(string) error { return nil }
