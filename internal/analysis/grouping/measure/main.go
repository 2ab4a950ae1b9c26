// Measure scores grouping with no model on a file of labelled findings. docs/evaluation.md has the method.
//
//	go run ./internal/analysis/grouping/measure reviews.jsonl
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/synod/synod/internal/analysis/grouping"
)

// review is one pull request: by judge, then by tool, that tool's findings.
type review struct {
	Judges map[string]map[string][]finding `json:"judges"`
}

type finding struct {
	Text string `json:"text"`
	// Golden lists the known issues that the finding was matched to.
	Golden []int `json:"golden"`
}

// setting is a choice of what is grouped together.
type setting struct {
	name  string
	tools int // how many at a time; 0 is all
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: measure reviews.jsonl")
	}
	reviews, err := read(os.Args[1])
	if err != nil || len(reviews) == 0 {
		log.Fatalf("no reviews in %s: %v", os.Args[1], err)
	}
	judges := slices.Sorted(maps.Keys(reviews[0].Judges))
	for _, s := range []setting{{"all tools at once", 0}, {"three tools at a time", 3}} {
		fmt.Println(s.name)
		for _, judge := range judges {
			fmt.Printf("  %-28s %s\n", judge, s.measure(reviews, grouping.Threshold, judge))
		}
		for _, threshold := range []float64{grouping.Threshold, grouping.Threshold - 0.05, grouping.Threshold + 0.05} {
			fmt.Printf("  all judges, threshold %.2f   %s\n", threshold, s.measure(reviews, threshold, judges...))
		}
	}
}

func read(path string) ([]review, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var reviews []review
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r review
		if err := decoder.Decode(&r); err != nil {
			return nil, err
		}
		reviews = append(reviews, r)
	}
	return reviews, nil
}

func (s setting) measure(reviews []review, threshold float64, judges ...string) pairs {
	var total pairs
	for _, r := range reviews {
		for _, judge := range judges {
			tools := slices.Sorted(maps.Keys(r.Judges[judge]))
			for roster := range slices.Chunk(tools, cmp.Or(s.tools, len(tools), 1)) {
				findings, golden := gather(r.Judges[judge], roster)
				total.add(grouping.Group(findings, threshold), golden)
			}
		}
	}
	return total
}

func gather(byTool map[string][]finding, roster []string) (findings []grouping.Finding, golden map[string][]int) {
	golden = map[string][]int{}
	for _, tool := range roster {
		for i, f := range byTool[tool] {
			id := fmt.Sprint(tool, "/", i)
			if len(f.Golden) > 0 {
				golden[id] = f.Golden
			}
			findings = append(findings, grouping.Finding{ID: id, Author: tool, Text: f.Text})
		}
	}
	return findings, golden
}

// pairs counts pairs of matched findings; of the others nobody knows whether they are one issue.
type pairs struct{ same, joined, right int }

func (p *pairs) add(groups [][]string, golden map[string][]int) {
	for a := range golden {
		for b := range golden {
			if a >= b {
				continue
			}
			same := slices.ContainsFunc(golden[a], func(issue int) bool { return slices.Contains(golden[b], issue) })
			joined := slices.ContainsFunc(groups, func(g []string) bool {
				return slices.Contains(g, a) && slices.Contains(g, b)
			})
			if same {
				p.same++
			}
			if joined {
				p.joined++
			}
			if same && joined {
				p.right++
			}
		}
	}
}

func (p pairs) String() string {
	precision := percent(p.right, p.joined)
	recall := percent(p.right, p.same)
	f1 := percent(2*p.right, p.same+p.joined)
	return fmt.Sprintf("precision %.1f  recall %.1f  F1 %.1f", precision, recall, f1)
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
