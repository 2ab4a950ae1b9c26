package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// claudeStandIn answers at once in Claude Code's format, and counts its calls.
const claudeStandIn = `#!/bin/sh
case "$*" in *stream-json*) echo >> "$WORK/answered" ;; *) exit ;; esac
said='{\"summary\": \"-\", \"done\": false}'
echo '{"type":"assistant","session_id":"s","message":{"content":[{"type":"text","text":"'"$said"'"}]}}'
echo '{"type":"result","subtype":"success","session_id":"s","result":"'"$said"'"}'
`

// benchPeer has synod and takt make one call, and 21 in a row, to the same stand-in. takt gets an empty home and no network.
func benchPeer(b *testing.B) {
	const many = 21
	takt, k := testkit.Tool(b, testkit.Takt), newBench(b, 1000, 0)
	require.NoError(b, errors.Join(
		os.WriteFile(k.path("bin", "claude"), []byte(claudeStandIn), 0o700), os.Symlink(testkit.Program(b, "node"), k.path("bin", "node")),
		store.Write(k.path("synod", "config.toml"), fmt.Appendf(nil, "confinement.writable = [%q]", k.path())),
	))
	tools := map[string]func(calls int) *exec.Cmd{
		"synod": func(calls int) *exec.Cmd {
			turns := strconv.Itoa(calls)
			return k.command("env", "SYNOD_SANDBOX=auto", "GOGC=", "synod", "supervise", "Go on", "--executor", "claude", "--auditor", "off", "--check", "true", "--max-turns", turns, "--idle-turns", "99")
		},
		"takt": func(calls int) *exec.Cmd {
			flow := fmt.Appendf(nil, "name: row\nmax_steps: 99\ninitial_step: s%d\nsteps:\n", calls)
			for i := calls; i > 0; i-- {
				next := strings.Replace(fmt.Sprint("s", i-1), "s0", "COMPLETE", 1)
				flow = fmt.Appendf(flow, "  - {name: s%d, persona: coder, instruction: '{task}', rules: [{condition: done, next: %s}]}\n", i, next)
			}
			require.NoError(b, store.Write(k.path("row.yaml"), flow))
			cmd := k.command("env", "TAKT_CLAUDE_CLI_PATH="+k.path("bin", "claude"), "NO_UPDATE_NOTIFIER=1", takt, "--pipeline", "--skip-git", "--provider", "claude", "--workflow", k.path("row.yaml"), "--task", "-")
			cmd.SysProcAttr = offline()
			return cmd
		},
	}
	figures := map[string]float64{}
	for _, name := range []string{"synod", "takt"} {
		took := func(calls int) float64 {
			return 1000 * median(5, func() {
				require.NoError(b, store.Write(k.path("answered"), nil))
				out, _ := tools[name](calls).CombinedOutput() // synod's gate fails, as nothing gets done
				require.Len(b, must(os.ReadFile(k.path("answered"))), calls, "%s", out)
			})
		}
		one := took(1)
		figures["ms/"+name+"-one-call"], figures["ms/"+name+"-each-more"] = one, (took(many)-one)/(many-1)
	}
	k.report(figures)
}
