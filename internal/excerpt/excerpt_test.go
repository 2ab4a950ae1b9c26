package excerpt

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Seeded(m) }

func numbered(format string, from, to int) string {
	var lines strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&lines, format+"\n", n)
	}
	return lines.String()
}

func TestTheStartTheEndAndAFailureInTheMiddleAreKept(t *testing.T) {
	log := numbered("line %d", 1, 5000) + "panic: boom\n" + numbered("line %d", 5002, 10000)
	kept := Of(log, 8<<10)
	require.True(t, strings.HasPrefix(kept, "line 1\n"))
	require.True(t, strings.HasSuffix(kept, "line 10000\n"))
	require.Contains(t, kept, "line 5000\npanic: boom\nline 5002\n")
	gaps := regexp.MustCompile(`line (\d+)\n\[… lines (\d+) to (\d+) are left out …]\nline (\d+)`).FindAllStringSubmatch(kept, -1)
	require.Len(t, gaps, 2)
	for _, gap := range gaps {
		require.Contains(t, log, "line "+gap[1]+"\nline "+gap[2]+"\n")
		require.Contains(t, log, "line "+gap[3]+"\nline "+gap[4]+"\n")
	}
}

func TestARepeatedErrorDoesNotPushOutTheRareOne(t *testing.T) {
	noise := numbered("ERROR retry %d of the upload", 1, 5000)
	require.Contains(t, Of(noise+"ERROR the disk is full\n"+noise, 4<<10), "the disk is full")
}

func TestWhatAFailedTestLoggedLongBeforeItsVerdictIsKept(t *testing.T) {
	others := numbered("=== RUN   TestOther%[1]d\n--- PASS: TestOther%[1]d (0.00s)", 1, 2000)
	log := others + "=== RUN   TestMean\n    mean_test.go:9: got 3, want 2\n" + others +
		"--- FAIL: TestMean (0.00s)\n" + others + "FAIL\nFAIL\tcalc\t0.1s\n"
	kept := Of(log, 8<<10)
	require.Contains(t, kept, "got 3, want 2")
	require.Contains(t, kept, "--- FAIL: TestMean")
}

func TestOneHugeLineIsCutAroundItsFailure(t *testing.T) {
	kept := Of(strings.Repeat("é", 50_000)+"panic: boom"+strings.Repeat("ü", 50_000), 4<<10)
	require.Contains(t, kept, "épanic: boomü")
	require.Contains(t, kept, "bytes of lines 1 to 1 are left out")
}

func TestAnExcerptFitsAndIsVerbatimAndInOrder(t *testing.T) {
	gap := regexp.MustCompile(`\n?\[… [^\n]* left out …]\n`)
	piece := rapid.SampledFrom([]string{"\n", "ok\n", "é世", "FAIL a\n", "error: b ", "x", "panic: c\n"})
	rapid.Check(t, func(t *rapid.T) {
		content := ""
		for _, s := range rapid.SliceOfN(piece, 1, 20).Draw(t, "pieces") {
			content += strings.Repeat(s, rapid.IntRange(1, 1000).Draw(t, "times"))
		}
		size := rapid.IntRange(4<<10, 8<<10).Draw(t, "size")
		for _, kept := range []string{Of(content, size), Start(content, size)} {
			require.LessOrEqual(t, len(kept), size)
			require.True(t, utf8.ValidString(kept))
			require.Equal(t, len(content) > size, gap.MatchString(kept))
			rest := content
			for _, part := range gap.Split(kept, -1) {
				_, after, found := strings.Cut(rest, part)
				require.True(t, found)
				rest = after
			}
		}
	})
}

func BenchmarkOf(b *testing.B) {
	log := numbered("2026-01-02 12:00:00 INFO request %d was served in good time by the second replica", 1, 400_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		Of(log, 48<<10)
	}
}
