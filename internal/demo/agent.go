package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// AgentCommand is the hidden subcommand that calls Agent.
const AgentCommand = "__demo-agent"

// The seats.
const first, second, third = "scripted-a", "scripted-b", "scripted-c"

// thinking makes the progress slow enough to see.
const thinking = 400 * time.Millisecond

type finding struct {
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity run.Severity   `json:"severity"`
	Evidence []run.Citation `json:"evidence"`
}

type vote struct {
	ID       string         `json:"id"`
	Verdict  run.Verdict    `json:"verdict"`
	Reason   string         `json:"reason"`
	Evidence []run.Citation `json:"evidence"`
}

type reply struct {
	Summary  string         `json:"summary"`
	Findings []finding      `json:"findings"`
	Groups   [][]string     `json:"groups"`
	Votes    []vote         `json:"votes"`
	Options  []build.Option `json:"options"`
	Criteria []assessment   `json:"criteria"`
	Done     bool           `json:"done"`
	Command  string         `json:"command"`
	Tests    []string       `json:"tests"`
}

func quote(path, text string) []run.Citation {
	return []run.Citation{{Path: path, Line: 1, Quote: text}}
}

// The script has a bug that two agents find, one that a single agent finds, a false alarm and an invented quote.
var (
	pageCount = quote("pages.sh", "echo $(($1 / page_size))")
	lastPage  = finding{
		"The last page of orders cannot be reached",
		"`page_count` now rounds down. With 25 orders it gives 1, so there is no page 2, and five orders are never shown.",
		run.High, pageCount,
	}
	roundsDown = finding{
		"page_count rounds down", "A customer with fewer than 20 orders gets no page at all.",
		run.High, pageCount,
	}
	noOrders = finding{
		"average fails for a customer with no orders",
		"Every new customer has 0 orders, so the overview page dies with a division by zero.",
		run.Medium, quote("orders.sh", `echo $((($(total "$@") + $# / 2) / $#))`),
	}
	falseAlarm = finding{
		"Page 0 starts before the first order", "For page 0, `first_on_page` gives a negative number.",
		run.Medium, quote("pages.sh", "echo $((($2 - 1) * page_size + 1))"),
	}
	invented = finding{
		"The order id goes into SQL unescaped", "The query is built by joining strings.",
		run.Critical, quote("orders.sh", `psql -c "SELECT * FROM orders WHERE id = $1"`),
	}

	raised = map[string][]finding{first: {lastPage, falseAlarm}, second: {roundsDown, noOrders}, third: {invented}}
)

// Agent answers one request of the command protocol from the script.
func Agent(requestFile string, out io.Writer) error {
	request, err := store.ReadJSON[provider.CommandRequest](requestFile)
	if err != nil {
		return err
	}
	var input agent.CallInput
	if err := json.Unmarshal(request.Input, &input); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(out, "following the demo's script")
	time.Sleep(thinking)
	answer := reply{Summary: "A scripted answer."}
	switch request.Kind {
	case run.KindGroup:
		answer.Groups = [][]string{{}}
		for _, item := range input.Findings {
			if item.Title == lastPage.Title || item.Title == roundsDown.Title {
				answer.Groups[0] = append(answer.Groups[0], item.ID)
			}
		}
	case run.KindReverify:
		for _, item := range input.Findings {
			answer.Votes = append(answer.Votes, judge(item))
		}
	case run.KindReport:
		answer.Summary = "Two bugs should be fixed before this is merged: the last page of orders cannot be reached, " +
			"and `average` fails for a new customer. The worry about page 0 did not hold."
	case run.KindInitial:
		if _, err := os.Stat("pages.sh"); err == nil { // a plan is for the other sample, which has nothing to find
			answer.Findings = raised[request.Worker]
		}
	case run.KindProve:
		err = answer.prove(input.Finding)
	default:
		err = answer.build(request.CallKey, input.Order)
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(answer)
}

func judge(item run.Item) vote {
	switch item.Title {
	case falseAlarm.Title:
		guard := quote("pages.sh", `[ "$2" -ge 1 ]`)
		return vote{item.ID, run.Refute, "The guard above returns before that is worked out.", guard}
	case noOrders.Title:
		return vote{item.ID, run.Confirm, "Nothing checks for an empty list.", item.Evidence}
	default:
		const reason = "Integer division drops the remainder, and `first_on_page` trusts the count."
		return vote{item.ID, run.Confirm, reason, item.Evidence}
	}
}
