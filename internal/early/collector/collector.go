// Package collector keeps the garbage collector off while most of the binary is initialised, which makes little garbage
// and is quicker without it.
package collector

import "runtime/debug"

// percent is the collector's setting at the start.
var percent = debug.SetGCPercent(-1)

// Start turns the collector on again. main calls it first.
func Start() { debug.SetGCPercent(percent) }
