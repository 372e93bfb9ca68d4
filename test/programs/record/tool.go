// A tool that prints a checksum. Its argument is the least number of milliseconds of CPU time that
// it uses, in several goroutines that allocate, so that Go's own signals and collector are at work.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"sync"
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
	var workers sync.WaitGroup
	for i := range sums {
		workers.Add(1)
		go func(i int) {
			defer workers.Done()
			for again := true; again; again = cpuTime() < time.Duration(ms)*time.Millisecond {
				sums[i] = sha256.Sum256(make([]byte, 100000+i))
			}
		}(i)
	}
	workers.Wait()
	fmt.Printf("%x\n", sums)
}
