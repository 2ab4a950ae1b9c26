package proc

import (
	"errors"
	"os"
)

func landlockWorks() bool { return false }

func (Fence) startLandlocked([]string, *os.ProcAttr, string) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}

func (Fence) startInBubblewrap([]string, *os.ProcAttr) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}
