package proc

import (
	"errors"
	"os"
)

func landlockWorks() bool { return false }

func (Sandbox) startLandlocked([]string, *os.ProcAttr, string) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}

func (Sandbox) startInBubblewrap([]string, *os.ProcAttr) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}
