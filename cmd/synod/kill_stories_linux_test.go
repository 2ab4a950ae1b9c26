package main

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

const countedCheck = `echo ran >> $WORK/checks; sleep 0.2; grep -q 3 n* || test -f one`

// story is a run whose outcome no fault may change.
type story struct {
	name string
	// prepare is a shell script that runs before any fault. command is typed for as long as there is no run.
	prepare string
	command []string
	agents  []string
	// questions is how many are asked about the first finding once the run has ended.
	questions int
}

var stories = []story{
	{
		name: "review", command: []string{"synod", "review"},
		agents: []string{"alpha.initial raise div noise", "beta.initial raise div2 skip", "*.group merge div div2", "[bg]*.reverify refute noise"},
	},
	{
		name: "ship", command: []string{"synod", "ship", "--plan", "../plan.toml", "--workers", "alpha,beta", "--handoff", "--check", countedCheck},
		prepare: `echo 'stages = [{id = "one", paths = ["one"], criteria = ["x"]}, {id = "two", dependsOn = ["one"], paths = ["two"], criteria = ["x"]}]' > $WORK/plan.toml`,
		agents:  []string{"*.execute.*.*.one sh 'echo 1 > one'", "*.execute.*.*.two sh 'echo 2 > two'"},
	},
	{
		name: "supervise", command: []string{"synod", "supervise", "Count", "--check", countedCheck},
		agents: []string{`*.execute turn 1 with '{"done": false}'`, "*.execute turn 2 sh 'echo 2 > n'", "*.execute turn 3 sh 'echo 3 > n'"},
	},
	{
		name: run.TypeRevise, command: []string{"synod", "revise", "--pr", "1", "Count", "--workers", "alpha,beta", "--check", countedCheck},
		prepare: "git commit -qam mine; git push -q origin feature",
		agents:  []string{"*.execute sh 'echo 3 > n'"},
	},
	{
		name: "prove", command: []string{"env", "SYNOD_SANDBOX=auto", "synod", "review", "--workers", "alpha,beta", "--prove"},
		prepare: `echo "confinement.writable = ['$WORK']" | cat - $SYNOD_HOME/config.toml > $WORK/config; mv $WORK/config $SYNOD_HOME/config.toml
			mkdir -p $WORK/proofs/first; echo 'sleep 0.2; ! grep "i := 1" calc.go' > $WORK/proofs/first/sum_test.sh`,
		agents: []string{"alpha.initial claim first", "alpha.prove prove 'sh sum_test.sh' sum_test.sh", `alpha.prove sh 'sed -i "s/i := 1/i := 0/" calc.go'`},
	},
	{
		name: "ask", prepare: "synod review --workers alpha --report-writer off", questions: 4,
		agents: []string{"alpha.initial raise div"},
	},
	{
		name: "post-commit-hook", command: []string{"sh", "-c", "synod list; sleep 1"},
		prepare: `synod install git --quiet-period 3s; git commit -qam mine
			until test -f $SYNOD_HOME/server/embedded/daemon.json && synod status 2>&1 | grep -q automatic; do sleep 0.1; done`,
		agents: []string{"alpha.initial raise div"},
	},
	{
		name: "stop-hook", command: []string{"sh", "-c", "exec synod stop-hook claude < $WORK/Stop"},
		prepare: `mkdir .synod; for n in a b c; do echo "checks.$n = 'echo ran >> $WORK/checks; sleep 0.3; test $n'"; done > .synod/config.toml; synod trust
			for event in UserPromptSubmit Stop; do echo "{\"hook_event_name\": \"$event\", \"session_id\": \"s\", \"cwd\": \"$PWD\"}" > $WORK/$event; done
			synod stop-hook claude < $WORK/UserPromptSubmit; echo 3 > n`,
	},
}

// next is the command that a user would type now. It is nil once the story is over.
func (s story) next(rec *record.Record) []string {
	switch {
	case rec == nil:
		return s.command
	case rec.Idle() && len(rec.Asked) < s.questions:
		return []string{"synod", "ask", rec.Findings[0].ID, fmt.Sprint("Question ", len(rec.Asked))}
	case rec.Idle():
		return nil
	case rec.WaitingFor == run.ForApproval:
		return []string{"synod", "approve", rec.ID}
	default:
		return []string{"synod", "watch", rec.ID}
	}
}
