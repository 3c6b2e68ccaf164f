package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// watchMemory gives a Linux process's peak resident bytes once it has ended. The figure that wait returns will not do,
// since a child starts with its parent's.
func watchMemory(pid int) <-chan int64 {
	peak := make(chan int64, 1)
	go func() {
		var kibibytes int64
		for ; ; time.Sleep(20 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			_, figure, _ := strings.Cut(string(status), "VmHWM:")
			if _, err := fmt.Sscan(figure, &kibibytes); err != nil {
				peak <- kibibytes << 10
				return
			}
		}
	}()
	return peak
}

// ownCPU is the CPU time that this process has used, its collector's included.
func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
