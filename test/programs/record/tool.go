// A tool that prints a checksum. Its argument is the least number of milliseconds of CPU time that
// it uses, in several goroutines that allocate, so that Go's own signals and collector are at work.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func main() {
	ms, err := strconv.Atoi(os.Args[1])
	if err != nil {
		panic(err)
	}
	var sums [4][sha256.Size]byte
	var done atomic.Bool
	var workers sync.WaitGroup
	for i := range sums {
		workers.Add(1)
		go func(i int) {
			defer workers.Done()
			for again := true; again; again = !done.Load() {
				sums[i] = sha256.Sum256(make([]byte, 100000+i))
			}
		}(i)
	}
	// The clock is read rarely, since each reading lets a busy kernel switch threads between ticks.
	wanted := time.Duration(ms) * time.Millisecond
	for left := wanted - cpuTime(); left > 0; left = wanted - cpuTime() {
		time.Sleep(left / time.Duration(len(sums)))
	}
	done.Store(true)
	workers.Wait()
	fmt.Printf("%x\n", sums)
}
