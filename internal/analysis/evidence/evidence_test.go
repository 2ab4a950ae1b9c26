package evidence

import (
	"fmt"
	"iter"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

type commits map[string]string

func (c commits) Read(commit, path string) ([]byte, bool) {
	content, found := c[commit+":"+path]
	return []byte(content), found
}

func (commits) Has(string) bool { return true }

type outside map[string]map[string][]byte

func (o outside) Lookup(cited string) iter.Seq2[string, []byte] { return maps.All(o[cited]) }

func TestCheck(t *testing.T) {
	library := New(commits{
		"new:a.go":       "x := 1\n\nif a {\n\treturn\n}\nx := 1\n\n\nx := 1",
		"new:caf\u00e9":  "crème\r\nbrûlée\r\n",
		"new:renamed.go": "kept\n",
		"old:a.go":       "deleted line\n",
		"old:first.go":   "kept\ndropped\n",
	}, &frozen.Spec{
		Brief: "one\ntwo words", Snapshot: run.Snapshot{Commit: "new"},
		Change: &run.Change{Base: "old", Files: []run.ChangedFile{{Path: "renamed.go", OldPath: "first.go"}}},
	})
	library.Outside = outside{
		"io/io.go": {"$GOROOT/src/io/io.go": []byte("package io\nvar EOF error\n")},
		"a.go":     {"$GOROOT/src/a.go": []byte("var EOF error\n")},
	}
	library.Add(run.InInput, "a.log", "same")
	library.Add(run.InInput, "b.log", "\nsame")

	for _, test := range []struct {
		path  string
		line  int
		quote string
		want  string
	}{
		{"a.go", 0, "x := 1", "snapshot a.go:1-1"},
		{"a.go", 5, "x:=1", "snapshot a.go:6-6"},
		{"a.go", 7, "x := 1", "snapshot a.go:6-6"},
		{"./a.go", 99, "x := 1", "snapshot a.go:9-9"},
		{"b/a.go", 1, "if a { return }", "snapshot a.go:3-5"},
		{"cafe\u0301", 1, "crème\nbrûlée", "snapshot café:1-2"},
		{"a.go", 1, "deleted line", "base a.go:1-1"},
		{"renamed.go", 1, "dropped", "base first.go:2-2"},
		{"", 0, "two words", "brief brief:2-2"},
		{"b.log", 0, "same", "input b.log:2-2"},
		{"io/io.go", 9, "var EOF error", "dependency $GOROOT/src/io/io.go:2-2"},
		{"io/io.go", 2, "var EOF int", ""},
		{"a.go", 1, "var EOF error", ""},
		{"a.go", 1, " \n", ""},
		{"a.go", 1, "X := 1", ""},
		{"renamed.go", 1, "x := 1", ""},
		{"brief", 0, "same", "input a.log:1-1"},
		{"a.go", 1, "two words", ""},
		{"missing.go", 1, "two words", ""},
	} {
		got := ""
		if e := library.Check(run.Citation{Path: test.path, Line: test.line, Quote: test.quote}); e.Checked {
			got = fmt.Sprintf("%s %s:%d-%d", e.Source, e.Path, e.Line, e.EndLine)
		}
		require.Equal(t, test.want, got, "%+v", test)
	}
}
