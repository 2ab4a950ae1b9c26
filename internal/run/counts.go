package run

import (
	"fmt"
	"strings"
)

// Counts sums up a run.
type Counts struct {
	Calls      int `json:"calls"`
	Confirmed  int `json:"confirmed"`
	Contested  int `json:"contested"`
	Unverified int `json:"unverified"`
	Refuted    int `json:"refuted"`
	Dismissed  int `json:"dismissed"`
	Ungrounded int `json:"ungrounded"`
}

// Add counts one finding.
func (c *Counts) Add(status FindingStatus) {
	switch status {
	case Confirmed:
		c.Confirmed++
	case Contested:
		c.Contested++
	case Unverified:
		c.Unverified++
	case Refuted:
		c.Refuted++
	case Dismissed:
		c.Dismissed++
	case Ungrounded:
		c.Ungrounded++
	}
}

// String names the statuses that occur: "2 confirmed, 1 refuted".
func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Confirmed, c.Contested, c.Unverified, c.Refuted, c.Dismissed, c.Ungrounded} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", FindingStatuses[i]))
		}
	}
	if len(parts) == 0 {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}
