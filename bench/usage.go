package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// memory is a process's peak, in MiB. own leaves out the pages of the program's file, which all its processes share.
type memory struct{ resident, own float64 }

// watchMemory gives a Linux process's peak once it has ended. The figure that wait returns will not do, since a child
// starts with its parent's.
func watchMemory(pid int) <-chan memory {
	result := make(chan memory, 1)
	go func() {
		var peak memory
		for ; ; time.Sleep(20 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			mebibytes := func(name string) (figure float64) {
				_, text, _ := strings.Cut(string(status), name)
				_, _ = fmt.Sscan(text, &figure) // one that has ended has none
				return figure / 1024
			}
			if mebibytes("VmHWM:") == 0 {
				result <- peak
				return
			}
			peak = memory{mebibytes("VmHWM:"), max(peak.own, mebibytes("RssAnon:"))}
		}
	}()
	return result
}

// ownCPU is the CPU time that this process has used, its collector's included.
func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
