package excerpt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/synod/synod/internal/testrun"
)

const (
	// maxPlaces is the most that are taken of one kind, from each end of the text.
	maxPlaces = 100
	// maxShapes bounds the memory for telling repeated lines.
	maxShapes      = 100_000
	maxShapeLength = 300
)

// markers are the signs of a failure, the surest first.
var markers = [][]string{
	{
		"FAIL", "panic:", "panicked at", "Traceback (most", "fatal error", "FATAL", "PANIC", "not ok ", "●", "✖", "✕",
		"Segmentation fault", "DATA RACE", "Sanitizer",
	},
	{"Exception", "Error:", "error:", "error[", "ERROR", "CRITICAL", "Caused by", "fatal"},
	{"error", "Error", "fail", "Fail", "assert", "denied", "refused", "timed out", "WARN"},
}

// failures lists the offsets at which something has gone wrong, the most telling first.
func failures(content *source) []int {
	kinds := make([][]int, len(markers))
	seen := map[string]bool{}
	offset := 0
	content.eachBlock(0, content.length(), func(block string) {
		if _, at := markerIn(block); at < 0 { // which is far quicker to see than line by line
			offset += len(block)
			return
		}
		for line := range strings.Lines(block) {
			kind, at := markerIn(line)
			message := line[max(at-maxShapeLength, 0):min(at+maxShapeLength, len(line))]
			if at >= 0 && len(seen) < maxShapes && isNew(seen, message) {
				kinds[kind] = append(kinds[kind], offset+at)
			}
			offset += len(line)
		}
	})
	places := failedTests(content)
	for _, kind := range kinds {
		places = append(places, fromBothEnds(kind)...)
	}
	return places
}

func markerIn(line string) (kind, at int) {
	for kind, words := range markers {
		for _, word := range words {
			if at := strings.Index(line, word); at >= 0 {
				return kind, at
			}
		}
	}
	return 0, -1
}

// isNew ignores the words that have digits, so that a message which a log repeats does not push out the rare one.
func isNew(seen map[string]bool, line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return !inWord(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	shape := strings.Clone(strings.Join(words, " ")) // a single word would keep its whole block in memory
	repeated := seen[shape]
	seen[shape] = true
	return !repeated
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// fromBothEnds takes the first, the last, the second and so on: a cause comes early, and its outcome late.
func fromBothEnds(places []int) []int {
	var ordered []int
	for i, j := 0, len(places)-1; i <= j && i < maxPlaces; i, j = i+1, j-1 {
		ordered = append(ordered, places[i])
		if i < j {
			ordered = append(ordered, places[j])
		}
	}
	return ordered
}

// failedTests finds where a runner names the tests that have failed. Each gets one place before any gets another.
func failedTests(content *source) []int {
	const perTest = 4
	start := max(content.length()-testrun.MaxRead, 0)
	end := content.read(start, content.length())
	result := testrun.Read(testrun.Execution{Output: end, ExitCode: 1})
	rounds := make([][]int, perTest)
	for _, failure := range result.Failures[:min(len(result.Failures), maxPlaces)] {
		mentions := fromBothEnds(mentionsOf(end, failure.OwnName()))
		for i, at := range mentions[:min(len(mentions), perTest)] {
			rounds[i] = append(rounds[i], start+at)
		}
	}
	return slices.Concat(rounds...)
}

// mentionsOf finds a name where it is not part of a longer one.
func mentionsOf(content, name string) []int {
	var places []int
	for from := 0; name != ""; {
		at := strings.Index(content[from:], name)
		if at < 0 {
			break
		}
		at += from
		from = at + len(name)
		joined := at > 0 && inWord(rune(content[at-1])) || from < len(content) && inWord(rune(content[from]))
		if !joined {
			places = append(places, at)
		}
	}
	return places
}
