// Appended to Go's testing/benchmark.go by go-clock.sh, which renames the methods that are wrapped
// here. With $WICK_GO_CLOCK set, a benchmark's timer leaves out the time in which the process had no
// CPU. That is only right if the benchmark never waited, so stderr says whether it did: see
// runner/suites/drivers/go.c. The runtime's own clock is left alone.
package testing

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	wickSyscall "syscall"
	"time"
	wickUnsafe "unsafe"
)

type wickReading struct {
	cpu    time.Duration // of all threads, so the collector's counts
	thread int
	sleeps int64 // of that thread
}

// Benchmarks run one at a time.
var wick = struct {
	isOn      bool
	started   wickReading
	hasWaited bool // since the timer was reset
}{isOn: os.Getenv("WICK_GO_CLOCK") != ""}

// Raw calls, during which the runtime does not hand the goroutine to another thread.
func wickRead() wickReading {
	const processClock, thisThread = 2, 1
	var cpu wickSyscall.Timespec
	var usage wickSyscall.Rusage
	_, _, failure := wickSyscall.RawSyscall(wickSyscall.SYS_CLOCK_GETTIME, processClock,
		uintptr(wickUnsafe.Pointer(&cpu)), 0)
	if wickSyscall.Getrusage(thisThread, &usage) != nil || failure != 0 {
		wick.hasWaited = true
	}
	return wickReading{time.Duration(cpu.Nano()), wickSyscall.Gettid(), int64(usage.Nvcsw)}
}

// The readings lie outside Go's own, so that they add nothing to a time.
func (b *B) StartTimer() {
	if wick.isOn && !b.timerOn {
		wick.started = wickRead()
	}
	b.plainStartTimer()
}

func (b *B) ResetTimer() {
	if wick.isOn {
		wick.hasWaited = false
		wick.started = wickRead()
	}
	b.plainResetTimer()
}

func (b *B) StopTimer() {
	wasOn, before := b.timerOn, b.duration
	b.plainStopTimer()
	if !wick.isOn || !wasOn {
		return
	}
	now := wickRead()
	if now.thread != wick.started.thread || now.sleeps != wick.started.sleeps {
		wick.hasWaited = true
	} else if own := before + now.cpu - wick.started.cpu; own < b.duration {
		b.duration = own
	}
}

// It runs only for the sake of a later one: see runner/suites/drivers/go_siblings.h.
func (b *B) wickGoesBefore() bool {
	return strings.Contains(os.Getenv("WICK_GO_BEFORE"), "\n"+b.name+"\n")
}

// Every benchmark starts here.
func (b *B) run1() bool {
	if os.Getenv("WICK_GO_LISTS") != "" {
		code := **(**uintptr)(wickUnsafe.Pointer(&b.benchFunc))
		fmt.Printf("=== WICK %x %s\n", code, b.name)
	}
	if b.wickGoesBefore() {
		// Until wick has chosen a number for both sides, it is 0.
		b.benchTime.n, _ = strconv.Atoi(os.Getenv("WICK_GO_CALLS"))
		b.benchTime.d = 2 * time.Millisecond
	}
	return b.plainRun1()
}

func (b *B) doBench() BenchmarkResult {
	result := b.plainDoBench()
	switch {
	case !wick.isOn || b.wickGoesBefore():
	case wick.hasWaited:
		println("wick: it has waited")
	case len(result.Extra) > 0:
		println("wick: it has metrics of its own")
	default:
		println("wick: timed by its own time")
	}
	return result
}
