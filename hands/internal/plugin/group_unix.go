//go:build unix

package plugin

import (
	"os/exec"
	"syscall"
)

// watchdog leads the plugin's process group and kills it when its own input
// ends, which happens however the server ends, even by SIGKILL.
const watchdog = "trap '' HUP INT TERM; read _; kill -s KILL 0"

// startGroup starts cmd so that kill, or this process's end, ends it with all its children.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", watchdog)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	kill = func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL) // the id is ours until Wait
		_ = leash.Close()
		_ = guard.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
