package cli

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

const day = 24 * time.Hour

var wholeDays = regexp.MustCompile(`^(\d{1,4})([dw])$`)

// age is a flag's length of time. Beside Go's units it takes days and weeks.
type age struct {
	time.Duration
	written string
}

func (a *age) String() string { return a.written }
func (a *age) Type() string   { return "duration" }

func (a *age) Set(value string) error {
	length, err := time.ParseDuration(value)
	if match := wholeDays.FindStringSubmatch(value); match != nil {
		var count int
		count, err = strconv.Atoi(match[1])
		length = time.Duration(count) * day
		if match[2] == "w" {
			length *= 7
		}
	}
	if err != nil || length < 0 {
		return errors.New("it is not a length of time such as 90m, 12h, 3d or 2w")
	}
	*a = age{length, value}
	return nil
}

// ago is the moment that long before now, or the zero time if the flag was left out.
func (a *age) ago() time.Time {
	if a.written == "" {
		return time.Time{}
	}
	return time.Now().Add(-a.Duration)
}
