package private

import "syscall"

// endsWithParent ends a service even if the supervisor is killed.
func endsWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
