//go:build unix

package browser

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// watchdog waits for its input to close, which the kernel sees to however this program ends. A dying process may
// still write a file, hence the second try.
const watchdog = `trap '' HUP INT TERM; read _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }`

// startTied starts cmd in a process group that does not outlive this program.
func startTied(cmd *exec.Cmd, folder string) (end func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", watchdog, "reweave-watchdog", strconv.Itoa(cmd.Process.Pid), folder)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		return nil, err
	}
	return func() {
		_ = lifeline.Close()
		_ = guard.Wait()
	}, nil
}

// givePipes hands Chromium the ends of its debugging pipes.
func givePipes(cmd *exec.Cmd, commands, replies *os.File) {
	cmd.ExtraFiles = []*os.File{commands, replies}
}
