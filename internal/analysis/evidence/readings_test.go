package evidence

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
)

const shop = `@cached
def mean(prices, *rest):
    if len(prices) < 1 and "x" in rest:
        return
    total = sum(prices)
    -total
    return total / len(prices)
    return
token = "hunter2-hunter2"
f(args...)
`

const oddName = "café x.py "

func shopLibrary() *Library {
	library := New(commits{
		"new:shop.py":    shop,
		"old:shop.py":    "def mean(prices):\n    total = sum(prices)\n    return total // 2\n",
		"new:" + oddName: "it has a name\n",
		"new:nul.c":      "char *s = \"\x00\";\nfree(s);\n",
		"new:checks.go":  strings.Repeat("if err != nil {\n"+strings.Repeat("\n", 19), 5),
		"new:far.go":     "func first() {" + strings.Repeat("\n", 300) + "func last() {",
	}, &frozen.Spec{Snapshot: run.Snapshot{Commit: "new"}, Change: &run.Change{Base: "old"}})
	library.Secrets = secret.In("API_TOKEN=hunter2-hunter2")
	return library
}

func place(e run.Evidence) string {
	if !e.Checked {
		return ""
	}
	return fmt.Sprintf("%s %d-%d", e.Source, e.Line, e.EndLine)
}

func TestQuotesAreUnderstoodAsModelsGiveThem(t *testing.T) {
	const line = "return total / len(prices)"
	library := shopLibrary()
	for quote, want := range map[string]string{
		"+    " + line:                                           "snapshot 7-7",
		"+    total = sum(prices)\n+    -total":                  "snapshot 5-6",
		"    -total\n    " + line:                                "snapshot 6-7",
		"-    return total // 2":                                 "base 3-3",
		"@@ -3 +7 @@ def\n-    return total // 2\n+    " + line:  "snapshot 7-7",
		"     7\t    " + line:                                    "snapshot 7-7",
		"6→    -total\n7→    " + line:                            "snapshot 6-7",
		"00007| " + line:                                         "snapshot 7-7",
		"shop.py:7:    " + line:                                  "snapshot 7-7",
		"`" + line + "`":                                         "snapshot 7-7",
		"```python\n7: +" + line + "\n```":                       "snapshot 7-7",
		"def mean(prices, *rest):\n    # ... more\n" + line:      "snapshot 2-7",
		"def mean(…):":                                           "snapshot 2-2",
		"total = sum(...":                                        "snapshot 5-5",
		"f(args...)":                                             "snapshot 10-10",
		`\@cached`:                                               "snapshot 1-1",
		`and \"x\" in rest:\n        return`:                     "snapshot 3-4",
		"len(prices) &lt; 1":                                     "snapshot 3-3",
		"and “x” in rest":                                        "snapshot 3-3",
		`token = "` + strings.Repeat("*", 15) + `"`:              "snapshot 9-9",
		`token = "hunter2-hunter2"`:                              "snapshot 9-9",
		"+    eval(prices)":                                      "",
		"-    return 0\n+    " + line:                            "",
		line + "\n...\ndef mean(prices, *rest):":                 "",
		"def mean(prices, *rest):\n...\n    return eval(prices)": "",
	} {
		found := library.Check(run.Citation{Path: "shop.py", Line: 5, Quote: quote})
		require.Equal(t, want, place(found), quote)
		require.Equal(t, want, place(library.Check(found.Citation)), "a later run must find it again: %s", quote)
	}
}

func TestPathsAreUnderstoodAsModelsGiveThem(t *testing.T) {
	library := shopLibrary()
	for _, path := range []string{"shop.py:5", "shop.py:5-7", "shop.py:5:9", "shop.py#L5-L7", "`./shop.py`", "b/shop.py:5", "shop.py (line 5)"} {
		require.Equal(t, "snapshot 5-5", place(library.Check(run.Citation{Path: path, Quote: "total = sum(prices)"})), path)
	}
	for _, c := range []run.Citation{
		{Path: oddName, Quote: "it has a name"},
		{Path: `"b/caf\303\251 x.py "`, Quote: "it has a name"},
		{Path: "nul.c", Quote: "free(s);"},
		{Path: "checks.go:41", Quote: "if err != nil {"},
	} {
		require.True(t, library.Check(c).Checked, c.Path)
	}
}

func TestAQuoteThatWouldMatchNearlyAnythingCountsForNothing(t *testing.T) {
	library := shopLibrary()
	for _, c := range []run.Citation{
		{Path: "shop.py", Line: 2, Quote: "e"},
		{Path: "shop.py", Line: 2, Quote: "):"},
		{Path: "shop.py", Line: 4, Quote: "return"},
		{Path: "shop.py", Line: 2, Quote: "prices"},
		{Path: "shop.py", Line: 2, Quote: "+"},
		{Path: "shop.py", Line: 2, Quote: "..."},
		{Path: "shop.py", Line: 2, Quote: "d ... e ... f"},
		{Path: "checks.go", Line: 31, Quote: "if err != nil {"},
		{Path: "far.go", Line: 1, Quote: "func first() { ... func last() {"},
	} {
		require.False(t, library.Check(c).Checked, c.Quote)
	}
}

func TestAQuoteChecksOutWhateverLengthItsSecretWasMaskedAt(t *testing.T) {
	library := New(commits{"new:db.py": "import db\n\ndb.connect(password='pä\"ss-1234')\n"},
		&frozen.Spec{Snapshot: run.Snapshot{Commit: "new"}})
	library.Secrets = secret.In(`DB_PASSWORD=pä"ss-1234`)
	escaped := library.Secrets.Text(`db.connect(password='p\u00e4\"ss-1234')`)
	require.Equal(t, "snapshot 3-3", place(library.Check(run.Citation{Path: "db.py", Quote: escaped})))
	require.Empty(t, place(library.Check(run.Citation{Path: "db.py", Quote: "db.open(password='********')"})))
}
