// Agent is the tests' fake model. It follows the file "agents" in the test's $WORK folder, its world.
// Each line is a glob for the start of a call's key, seat.kind.round.attempt.stage, and an action.
// All matching lines apply in order:
//
//	raise NAME...        report these of the stock findings
//	flood N              report N findings
//	claim TITLE...       report a finding with each title
//	prove COMMAND TEST...    copy the world's folder proofs/TITLE over the checkout, and answer with those
//	ask TEXT, wonder TEXT    put a blocking or a passing question
//	merge NAME...        group these findings
//	refute NAME..., unsure NAME..., unquoted NAME...    vote so instead of confirming
//	basis BASIS NAME...  refute on that basis
//	correct NAME OTHER   refute that finding, and raise the other in its place
//	judge ID STATUS      say so of a criterion instead of "satisfied"
//	load FILE            set the keys of the answer from this file of the world
//	with JSON            set these keys of the answer
//	sh COMMAND           run this in the checkout
//	sleep DURATION
//	hold FILE            wait until the world has this file
//	turn N ACTION...     do so only in that turn of a supervised run
//	say TEXT, exit N     end with this instead of the answer
//
// It keeps its prompt and request in "seen", its key and pid in "calls",
// and its key in "finished" once it has answered.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/acpagent"
)

type scriptedVote struct {
	ID       string         `json:"id"`
	Verdict  run.Verdict    `json:"verdict"`
	Basis    run.Basis      `json:"basis,omitempty"`
	Reason   string         `json:"reason"`
	Evidence []run.Citation `json:"evidence"`
}

type scriptedAnswer struct {
	Summary   string            `json:"summary"`
	Findings  []testkit.Finding `json:"findings"`
	Questions []run.Question    `json:"questions"`
	Groups    [][]string        `json:"groups"`
	Votes     []scriptedVote    `json:"votes"`
	Criteria  []run.Assessment  `json:"criteria"`
	Done      bool              `json:"done"`
	Verdict   supervise.Advice  `json:"verdict"`
}

func inWorld(names ...string) string {
	return filepath.Join(os.Getenv("WORK"), filepath.Join(names...))
}

type actor struct {
	input  agent.CallInput
	answer scriptedAnswer
	extra  map[string]json.RawMessage
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	acpagent.PlayIfAsked()
	a := actor{extra: map[string]json.RawMessage{}}
	request := must(store.ReadJSON[provider.CommandRequest](os.Getenv(provider.RequestVariable)))
	key := request.String()
	check(json.Unmarshal(request.Input, &a.input))
	check(os.WriteFile(inWorld("seen", key+".prompt"), must(io.ReadAll(os.Stdin)), 0o600))
	check(os.WriteFile(inWorld("seen", key+".request"), must(json.Marshal(request)), 0o600))
	note("calls", fmt.Sprint(key, " ", os.Getpid()))

	a.answer = scriptedAnswer{
		Summary: "A scripted " + string(request.Kind) + " answer.",
		Groups:  [][]string{},
		Votes:   []scriptedVote{},
		Done:    true,
		Verdict: supervise.AdviseContinue,
	}
	for _, item := range a.input.Findings {
		vote := scriptedVote{item.ID, run.Confirm, "", "It holds.", testkit.InCalc("package calc")}
		a.answer.Votes = append(a.answer.Votes, vote)
	}
	if request.Kind == run.KindVerify {
		for _, criterion := range a.input.Criteria {
			a.answer.Criteria = append(a.answer.Criteria, run.Assessment{ID: criterion.ID, Status: run.RuleSatisfied})
		}
	}
	script, _ := os.ReadFile(inWorld("agents"))
	for line := range strings.Lines(string(script)) {
		if words := must(shellquote.Split(line)); len(words) > 1 && must(path.Match(words[0]+".*", key+".")) {
			a.act(words[1], words[2:])
		}
	}
	var keys map[string]json.RawMessage
	check(json.Unmarshal(must(json.Marshal(a.answer)), &keys))
	for name := range a.extra {
		keys[name] = a.extra[name]
	}
	fmt.Printf("Here is my answer.\n```json\n%s\n```\n", must(json.Marshal(keys)))
	note("finished", key)
}

func note(file, line string) {
	must(fmt.Fprintln(must(os.OpenFile(inWorld(file), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)), line))
}

func (a *actor) act(action string, args []string) {
	switch action {
	case "raise":
		for _, name := range args {
			a.answer.Findings = append(a.answer.Findings, testkit.Stock[name])
		}
	case "flood":
		for i := range must(strconv.Atoi(args[0])) {
			a.answer.Findings = append(a.answer.Findings, testkit.Finding{
				Title: fmt.Sprint("Finding ", i), Detail: strings.Repeat("Words at length. ", 300),
				Severity: run.Low, Evidence: testkit.InCalc("total := 0"),
			})
		}
	case "claim":
		a.claim(args)
	case "prove":
		a.prove(args[0], args[1:])
	case "ask", "wonder":
		question := run.Question{Text: args[0], Options: args[1:], Blocking: action == "ask"}
		a.answer.Questions = append(a.answer.Questions, question)
	case "merge":
		a.answer.Groups = append(a.answer.Groups, a.ids(args))
	case "refute", "unsure", "unquoted":
		a.vote(action, "", a.ids(args))
	case "basis":
		a.vote("refute", run.Basis(args[0]), a.ids(args[1:]))
	case "correct":
		a.correct(a.ids(args[:1]), testkit.Stock[args[1]])
	case "judge":
		assessment := run.Assessment{ID: args[0], Status: run.RuleStatus(args[1]), Reason: "So it seems."}
		a.answer.Criteria = append(a.answer.Criteria, assessment)
	case "load":
		check(json.Unmarshal(must(os.ReadFile(inWorld(args[0]))), &a.extra))
	case "with":
		check(json.Unmarshal([]byte(args[0]), &a.extra))
	default:
		a.behave(action, args)
	}
}

// behave carries out the actions that are about the process, and not about its answer.
func (a *actor) behave(action string, args []string) {
	switch action {
	case "sh":
		cmd := exec.CommandContext(context.Background(), "sh", "-ec", args[0])
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		check(cmd.Run())
	case "turn":
		if args[0] == strconv.Itoa(a.input.Turn) {
			a.act(args[1], args[2:])
		}
	case "sleep":
		time.Sleep(must(time.ParseDuration(args[0])))
	case "hold":
		for !store.Exists(inWorld(args[0])) && store.Exists(inWorld()) {
			time.Sleep(20 * time.Millisecond)
		}
	case "say":
		fmt.Println(args[0])
		os.Exit(must(strconv.Atoi(cmp.Or(strings.Join(args[1:], ""), "0"))))
	case "exit":
		fmt.Fprintln(os.Stderr, "scripted failure")
		os.Exit(must(strconv.Atoi(args[0])))
	default:
		log.Fatalf("unknown action %q", action)
	}
}

// ids finds stock findings in the call's input; "all" means every one.
func (a *actor) ids(names []string) []string {
	var ids []string
	for _, item := range a.input.Findings {
		matches := func(name string) bool {
			return name == "all" || testkit.Stock[name].Title == item.Title || name == item.Title
		}
		if slices.ContainsFunc(names, matches) {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

func (a *actor) correct(ids []string, correction testkit.Finding) {
	a.vote("refute", run.BasisFalse, ids)
	for _, id := range ids {
		correction.Corrects = id
		a.answer.Findings = append(a.answer.Findings, correction)
	}
}

func (a *actor) vote(action string, basis run.Basis, ids []string) {
	for i, vote := range a.answer.Votes {
		switch {
		case !slices.Contains(ids, vote.ID):
		case action == "unquoted":
			a.answer.Votes[i].Evidence = testkit.InCalc("no such text")
		default:
			a.answer.Votes[i].Verdict = run.Verdict(action)
			a.answer.Votes[i].Basis = basis
			a.answer.Votes[i].Reason = "It does not hold."
		}
	}
}
