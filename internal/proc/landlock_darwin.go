package proc

import (
	"errors"
	"os"
)

func landlockWorks() bool { return false }

func (*Fence) startLandlocked([]string, *os.ProcAttr, string) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}
