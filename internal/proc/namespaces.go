package proc

import (
	"context"
	"errors"

	"github.com/synod/synod/internal/run"
)

// BubblewrapProblem says why bubblewrap cannot be used, if it cannot.
func BubblewrapProblem(ctx context.Context, shell Environment) error {
	program, installed := shell.LookPath("bwrap")
	if !installed {
		return errors.New("bwrap is not on the PATH")
	}
	_, err := probe(ctx, Fence{Mechanism: run.Bubblewrap, Program: program})
	return err
}
