package testrun

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// splitLines gives the lines as a terminal would show them, without colours.
func splitLines(output string) []string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.Contains(line, "\x1b") {
			line = ansi.Strip(line)
		}
		line = strings.TrimRight(line, " \r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return lines
}

func anyMatch(lines []string, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(lines, pattern.MatchString)
}

// capture gives the first group that is not empty, in the first line that has one.
func capture(lines []string, pattern *regexp.Regexp) string {
	for _, line := range lines {
		for i, group := range pattern.FindStringSubmatch(line) {
			if i > 0 && group != "" {
				return group
			}
		}
	}
	return ""
}

// anyOf compiles alternatives.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// beginsWith reports whether the first lines match the patterns, one each.
func beginsWith(lines []string, patterns ...*regexp.Regexp) bool {
	for i, pattern := range patterns {
		if i >= len(lines) || !pattern.MatchString(lines[i]) {
			return false
		}
	}
	return true
}

// find gives the first place where lines in a row match the patterns, or -1.
func find(lines []string, patterns ...*regexp.Regexp) int {
	for i := range lines {
		if beginsWith(lines[i:], patterns...) {
			return i
		}
	}
	return -1
}

// before gives the lines up to the first that matches, or all of them.
func before(lines []string, pattern *regexp.Regexp) []string {
	if at := find(lines, pattern); at >= 0 {
		return lines[:at]
	}
	return lines
}

// after gives the lines that follow the first that matches, or none.
func after(lines []string, pattern *regexp.Regexp) []string {
	if at := find(lines, pattern); at >= 0 {
		return lines[at+1:]
	}
	return nil
}

// findLast gives the last line that matches, or -1.
func findLast(lines []string, pattern *regexp.Regexp) int {
	for i, line := range slices.Backward(lines) {
		if pattern.MatchString(line) {
			return i
		}
	}
	return -1
}

// afterLast gives the lines that follow the last that matches, or none.
func afterLast(lines []string, pattern *regexp.Regexp) []string {
	if at := findLast(lines, pattern); at >= 0 {
		return lines[at+1:]
	}
	return nil
}

// section is a heading with the lines up to the next one.
type section struct {
	// heading has the match and its groups.
	heading []string
	body    []string
}

func sections(lines []string, heading *regexp.Regexp) []section {
	var found []section
	for _, line := range lines {
		if match := heading.FindStringSubmatch(line); match != nil {
			found = append(found, section{heading: match})
		} else if len(found) > 0 {
			last := &found[len(found)-1]
			last.body = append(last.body, line)
		}
	}
	return found
}

var countedWords = regexp.MustCompile(`\b(\d{1,9}) ([a-z]+)`)

// counts reads a summary such as "1 failed, 2 passed".
func counts(summary string) map[string]int {
	found := map[string]int{}
	for _, match := range countedWords.FindAllStringSubmatch(summary, -1) {
		found[match[2]] += number(match[1])
	}
	return found
}

// number gives 0 for what is not a count.
func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
