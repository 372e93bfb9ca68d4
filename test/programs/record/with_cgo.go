// Added to tool.go, this links it with the C library, which then starts its threads.
package main

// #include <unistd.h>
import "C"

func init() {
	C.getpid()
}
