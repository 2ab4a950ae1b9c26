package build

import (
	"fmt"
	"strconv"
	"strings"
)

// StepName names the folder of a workflow's step of that number.
func StepName(what, part string, number int) string {
	return fmt.Sprintf("%s.%s.%d", what, part, number)
}

// IsStepOf reports whether StepName has given that name to a step of the part.
func IsStepOf(name, part string) bool {
	_, rest, _ := strings.Cut(name, ".")
	number, ofPart := strings.CutPrefix(rest, part+".")
	_, err := strconv.Atoi(number)
	return ofPart && err == nil
}
