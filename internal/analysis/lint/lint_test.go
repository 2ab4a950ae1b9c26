package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/synod/synod/internal/secret"
)

var checkout = NewCheckout(
	[]string{"a.go", "my pkg/é.py", "100%25.js", "web/src/app.js", "web/a.go", "x/twice.go", "y/twice.go"},
	"/work", "/real/work",
)

func logOf(run string) string { return `{"version": "2.1.0", "runs": [{` + run + `}]}` }

func TestPathsAsToolsPrintThem(t *testing.T) {
	const bases = `"originalUriBaseIds": {"ROOT": {"uri": "file:///work/"}, "WEB": {"uri": "web/", "uriBaseId": "ROOT"},
		"LOOP": {"uri": "z/", "uriBaseId": "LOOP"}, "HIDDEN": {}},
		"artifacts": [{"location": {"uri": "a.go"}}, {"location": {"uri": "a.go", "uriBaseId": "WEB"}}],`
	for location, want := range map[string]string{
		`"uri": "a.go", "index": 1`:                     "a.go",
		`"uri": "./a.go"`:                               "a.go",
		`"uri": "/work/a.go"`:                           "a.go",
		`"uri": "file:///real/work/my%20pkg/%C3%A9.py"`: "my pkg/é.py",
		`"uri": "file://localhost/work/a.go"`:           "a.go",
		`"uri": "file:/work/a.go"`:                      "a.go",
		`"uri": "file://web/a.go"`:                      "web/a.go",
		`"uri": "my pkg/é.py"`:                          "my pkg/é.py",
		`"uri": "100%25.js"`:                            "100%25.js",
		`"uri": "../work/a.go"`:                         "a.go",
		`"uri": "a.go", "uriBaseId": "%SRCROOT%"`:       "a.go",
		`"uri": "a.go", "uriBaseId": "HIDDEN"`:          "a.go",
		`"uri": "a.go", "uriBaseId": "WEB"`:             "web/a.go",
		`"index": 1`:                                    "web/a.go",
		`"uri": "src/app.js"`:                           "web/src/app.js",
		`"uri": "twice.go"`:                             "",
		`"uri": "a.go", "uriBaseId": "LOOP"`:            "",
		`"uri": "/usr/lib/a.go"`:                        "",
		`"uri": "/work2/a.go"`:                          "",
		`"uri": "../other/a.go"`:                        "",
		`"uri": "https://example.com/a.go"`:             "",
		`"index": 9`:                                    "",
	} {
		result := `"results": [{"locations": [{"physicalLocation": {"artifactLocation": {` + location + `}}}]}]`
		log, err := Read([]byte(logOf(bases+result)), checkout)
		require.NoError(t, err)
		require.Equal(t, want, log.Results[0].Path, location)
	}
}

func TestWhatALogReports(t *testing.T) {
	output := "> npm run lint {\n" + logOf(`
		"tool": {"driver": {"rules": [null, {"id": "R1", "defaultConfiguration": {"level": "error"},
			"messageStrings": {"m": {"text": "{0} is unused"}}}]}},
		"invocations": [{"executionSuccessful": false, "workingDirectory": {"uri": "file:///work/web"}}],
		"results": [
			{"ruleIndex": 1, "message": {"id": "m", "arguments": ["x"]}, "suppressions": [{"status": "rejected"}],
			 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.go"}, "region": {"startLine": 3, "endLine": 5}}}]},
			{"kind": "pass"}, {"suppressions": [{"kind": "inSource"}]}, {"baselineState": "absent"}, null
		]`) + "\n1 issue\n" + logOf(`"results": [{"ruleId": "R2", "message": {"text": "No place"}}]`)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(output)
	require.NoError(t, err)
	for _, saved := range []string{output, utf16, "\ufeff" + strings.ReplaceAll(output, "\n", "\r\n")} {
		log, err := Read([]byte(saved), checkout)
		require.NoError(t, err)
		require.Equal(t, Log{Unfinished: true, Results: []Result{
			{Path: "web/a.go", Line: 3, EndLine: 5, Level: Error, Rule: "R1", Message: "x is unused"},
			{Level: Warning, Rule: "R2", Message: "No place"},
		}}, log)
	}
}

func TestWhatIsNoSARIFIsNeverACleanResult(t *testing.T) {
	for output, want := range map[string]string{
		"":                                   "no SARIF log",
		"a.go:3: unused\n":                   "no SARIF log",
		`{"Issues": []}`:                     "no SARIF log",
		"\x00\x01":                           "no SARIF log",
		`{"version": "2.1.0", "runs": [{}, `: "no SARIF log",
		`{"version": "2.1.0", "runs": null}`: "has no runs",
		`{"version": "1.0.0", "runs": []}`:   `version "1.0.0"`,
		logOf(`"results": 3`):                "not valid",
	} {
		_, err := Read([]byte(output), checkout)
		require.ErrorContains(t, err, want, output)
	}
}

func TestOnlyResultsOnChangedLinesAreEvidence(t *testing.T) {
	changed := Changed{}
	changed.Add("a.go", "--- a/a.go\n+++ b/a.go\n@@ -8,3 +8,4 @@\n kept\n-old\n+new\n+ 11 +new\n 12 +kept\n")
	on := func(line, end int, level Level, message string) Result {
		return Result{Path: "a.go", Line: line, EndLine: end, Level: level, Rule: "R", Message: message}
	}
	log := Log{Results: []Result{
		on(8, 8, Error, "before"), on(9, 9, Note, "\x1b[31mred\ntok3n-of-great-value"), on(2, 30, Error, "around"),
		on(2, 30, Error, "around"), on(11, 12, Error, "after"), {Path: "b.go", Line: 9, EndLine: 9}, {},
	}}
	found := log.On(changed, secret.Mask{{Name: "TOKEN", Value: "tok3n-of-great-value"}})
	require.Equal(t, "a.go:2: error: around (R)\na.go:9: note: red ******************** (R)\n", found.Text)
	require.Equal(t, "The check lint reported 2 results on changed lines, and 3 on other lines. "+
		"The agents are given those on changed lines. "+
		"It also reported 1 result that synod could not place in the repository.", found.Note("lint", 1))

	for i := range 1000 {
		log.Results = append(log.Results, on(10, 10, Warning, fmt.Sprint("warning ", i)))
	}
	found = log.On(changed, nil)
	require.Less(t, len(found.Text), maxBytes+50)
	require.Equal(t, 1002, found.Given+found.LeftOut)
	require.True(t, strings.HasPrefix(found.Text, "a.go:2: error"))
	require.Contains(t, found.Text, fmt.Sprintf("Not shown: %d more results.", found.LeftOut))

	require.Contains(t, Log{}.On(changed, nil).Note("lint", 3), "exited with 3 all the same")
}
