//go:build unix && !linux

package private

import "syscall"

func endsWithParent() *syscall.SysProcAttr { return nil }
