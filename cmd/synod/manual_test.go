package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/cli"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, path := range append(must(filepath.Glob("../../docs/*.md")), "../../README.md") {
		found[path] = string(must(os.ReadFile(path)))
	}
	return found
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, page := range pages(t) {
		for _, link := range regexp.MustCompile(`]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			require.True(t, store.Exists(target), "%s in %s", link[0], path)
			if link[2] != "" {
				require.Regexp(t, `(?im)^#+ `+strings.ReplaceAll(link[2], "-", `\W+`)+`$`, string(must(os.ReadFile(target))), "%s in %s", link[0], path)
			}
		}
	}
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// elsewhere matches the lines that need what only other tests have: a forge, a vendor's CLI, a cluster, the network,
	// a sandbox or a proof.
	elsewhere = regexp.MustCompile(`^(go install|docker|SYNOD_TEMPORAL=external|synod (un)?install)|handoff|follow|synod revise|debug -- |--live|--prove|--finding`)
)

const manualConfig = `workers = ["claude", "codex"]
checks.test = "true"
providers.claude = {adapter = "command", command = ["agent"]}
providers.codex = {adapter = "command", command = ["agent"]}
`

// TestLongManual runs each page's shell blocks, in order, with scripted agents under the vendors' names.
func TestLongManual(t *testing.T) {
	testkit.Long(t)
	for path, page := range pages(t) {
		blocks := shellBlock.FindAllStringSubmatch(page, -1)
		if len(blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w, command := newWorld(t, "claude.initial raise div", "*.execute sh 'echo more >> README.md'", "*.plan load plan.json", "codex-2.initial.0.1 ask Which?",
				`* with '{"usage": {"inputTokens": 1, "outputTokens": 1, "costUSD": 0.01}}'`)
			require.NoError(t, errors.Join(
				store.Write(w.path("synod", "config.toml"), []byte(manualConfig)),
				store.Write(w.path("plan.json"), []byte(`{"options": [{"id": "o", "stages": [{"id": "s", "paths": ["README.md"], "criteria": ["-"]}]}]}`)),
				os.WriteFile(w.path("bin", "go"), []byte("#!/bin/sh\necho ok"), 0o700), os.Symlink(testkit.Tool(t, testkit.Temporal), w.path("bin", "temporal")),
			))
			script := `git tag v2.3.1; mkdir api billing; echo 1 > api/a; echo 1 > billing/b; echo panic > trace.txt
				allow() { case $? in 0|3|4) ;; *) echo "FAILED: $1"; exit 1 ;; esac; }
				RUN=$(synod review --workers codex,codex --json | sed -n 's/^  "id": "\(.*\)",/\1/p')
				synod review >/dev/null
			`
			for _, block := range blocks {
				for line := range strings.Lines(block[1]) {
					if elsewhere.MatchString(line) {
						if _, own, ours := strings.Cut(line, "synod "); ours && !strings.HasPrefix(line, "go ") {
							own, _, _ = strings.Cut(own, " #")
							require.NoError(t, cli.Parse(must(shellquote.Split(own))), line)
						}
						continue
					}
					script += line + "allow " + shellquote.Join(line) + "\n"
				}
			}
			out, err := command("sh", "-c", script).CombinedOutput()
			require.NoError(t, err, "%s", out[max(0, len(out)-1500):])
		})
	}
}
