//go:build !linux

package proc

import "errors"

func modeOf(int) (mode, error) { return mode{}, errors.ErrUnsupported }
