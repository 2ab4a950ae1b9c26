package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
)

func TestWhichChecksTheWorkSetsOutToMakePass(t *testing.T) {
	option := build.Option{Stages: []build.Stage{{Paths: []string{"**"}, Checks: []string{"lint", "make e2e"}}}}
	for check, want := range map[*build.Check]bool{
		{Name: "lint", Run: "npm run lint"}:      true,
		{Name: "e2e", Run: "make e2e"}:           true,
		{Name: "types", Run: "tsc --noEmit"}:     true,
		{Run: "pytest 'tests/test_new.py'"}:      true,
		{Name: "test", Run: "pytest tests/a.py"}: false,
		{Run: "go test ./..."}:                   false,
		{Run: "make test"}:                       false,
		{Run: "./test.sh"}:                       false,
	} {
		undertaken := Undertaken([]build.Check{*check}, option, "Make `tsc --noEmit` pass.")
		require.Equal(t, want, len(undertaken) == 1, check.Run)
	}
}
