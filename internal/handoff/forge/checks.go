package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/text"
)

const (
	maxLog     = 1 << 20
	maxSummary = 4000
)

// worstFirst orders the states so that no check can hide a worse one of the same name.
var worstFirst = []handoff.CheckState{
	handoff.CheckFailed, handoff.CheckPending, handoff.CheckCancelled, handoff.CheckPassed, handoff.CheckSkipped,
}

// onePerName keeps the worst of the checks that share a name, as the jobs of two workflows may.
func onePerName(checks []handoff.Check) []handoff.Check {
	slices.SortStableFunc(checks, func(a, b handoff.Check) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Index(worstFirst, a.State)-slices.Index(worstFirst, b.State))
	})
	return slices.CompactFunc(checks, func(a, b handoff.Check) bool { return a.Name == b.Name })
}

// newest keeps, of the items that share a key, the one with the highest id.
func newest[T any](items []T, identify func(T) (key string, id int64)) []T {
	highest := map[string]int64{}
	for _, item := range items {
		key, id := identify(item)
		highest[key] = max(highest[key], id)
	}
	return slices.DeleteFunc(items, func(item T) bool {
		key, id := identify(item)
		return id < highest[key]
	})
}

func summary(parts ...string) string {
	return text.Clip(strings.TrimSpace(text.Safe(strings.Join(parts, "\n"))), maxSummary)
}

// tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if len(t.data) > 2*maxLog {
		t.trim()
	}
	return len(p), nil
}

func (t *tail) trim() {
	if over := len(t.data) - maxLog; over > 0 {
		t.data, t.cut = slices.Delete(t.data, 0, over), true
	}
}

// runnerNoise is the time that a runner puts before each line, and GitLab's marks for folding.
var runnerNoise = regexp.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z (?:[0-9a-f]{2}[OE][ +])?|` +
	`section_(?:start|end):\d+:[\w.-]+(?:\[[^\]\n]*\])?\r`)

func (t *tail) plainText() string {
	t.trim()
	log := string(t.data)
	if _, whole, found := strings.Cut(log, "\n"); t.cut && found && whole != "" {
		log = whole // half a line may hold half a secret, which masking would miss
	}
	log = runnerNoise.ReplaceAllString(text.Uncoloured(strings.ToValidUTF8(log, "")), "")
	return text.Safe(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(log))
}

// readLog falls back on the summary for a log that has expired, or that the login may not read.
func (c cli) readLog(ctx context.Context, check handoff.Check, args ...string) (string, error) {
	if check.Job == 0 {
		return check.Summary, nil
	}
	var log tail
	err := c.stream(ctx, nil, &log, args...)
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusGone) {
		return check.Summary, nil
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(log.plainText(), check.Summary), nil
}

func (c cli) rerun(ctx context.Context, check handoff.Check, path string) error {
	if check.Job == 0 {
		return ErrNoRerun
	}
	_, err := c.call(ctx, nil, "--method", http.MethodPost, path)
	if hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusConflict) {
		return fmt.Errorf("%w: %w", ErrNoRerun, err)
	}
	return err
}
