// Package early runs the supervisor and relay subcommands before the rest of the binary is initialised.
//
// A supervisor is started for every call and check, and setting up the Temporal server's packages would
// take most of its time. Go initialises a package as soon as its imports are ready and no other with an
// earlier path is, so this one, which imports little, runs before those. Importing runtime/debug, even through
// another package, would cost each supervisor a quarter more.
package early

import (
	"fmt"
	"os"

	"github.com/synod/synod/internal/proc"
)

func init() {
	if len(os.Args) != 3 {
		return
	}
	switch os.Args[1] {
	case proc.SuperviseCommand:
		exit(proc.Supervise(proc.Folder(os.Args[2])))
	case proc.RelayCommand:
		exit(proc.Relay(os.Args[2], os.Stdin, os.Stdout))
	}
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
