// Measure scores grouping with no model on a file of labelled findings. docs/evaluation.md has the method.
//
//	go run ./internal/cluster/measure reviews.jsonl
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/synod/synod/internal/cluster"
)

// review is one pull request: by judge, then by tool, that tool's findings.
type review struct {
	Repo   string                          `json:"repo"`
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

var settings = []setting{{"all tools at once", 0}, {"three tools at a time", 3}}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: measure reviews.jsonl")
	}
	reviews, err := read(os.Args[1])
	if err != nil || len(reviews) == 0 {
		log.Fatalf("no reviews in %s: %v", os.Args[1], err)
	}
	byRepo := map[string][]review{}
	for _, r := range reviews {
		byRepo[r.Repo] = append(byRepo[r.Repo], r)
	}
	judges := slices.Sorted(maps.Keys(reviews[0].Judges))
	thresholds := map[string]float64{}
	for _, repo := range slices.Sorted(maps.Keys(byRepo)) {
		thresholds[repo] = choose(slices.DeleteFunc(slices.Clone(reviews), func(r review) bool { return r.Repo == repo }), judges)
		fmt.Printf("threshold chosen without %s: %.2f\n", repo, thresholds[repo])
	}
	for _, s := range settings {
		fmt.Println(s.name)
		var total pairs
		for _, judge := range judges {
			var heldOut pairs
			for repo, threshold := range thresholds {
				heldOut = heldOut.plus(s.measure(byRepo[repo], threshold, judge))
			}
			fmt.Printf("  held out, %-18s %s\n", judge, heldOut)
			total = total.plus(heldOut)
		}
		fmt.Printf("  held out, %-18s %s\n", "all judges", total)
		fmt.Printf("  at synod's threshold of %.2f %s\n", cluster.Threshold, s.measure(reviews, cluster.Threshold, judges...))
	}
}

// choose finds the one threshold that serves large and small rosters best.
func choose(reviews []review, judges []string) float64 {
	var best, bestScore float64
	for hundredths := 10; hundredths <= 30; hundredths++ {
		threshold, score := float64(hundredths)/100, 0.0
		for _, s := range settings {
			score += s.measure(reviews, threshold, judges...).f1()
		}
		if score > bestScore {
			best, bestScore = threshold, score
		}
	}
	return best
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
				total.add(cluster.Group(findings, threshold), golden)
			}
		}
	}
	return total
}

func gather(byTool map[string][]finding, roster []string) (findings []cluster.Finding, golden map[string][]int) {
	golden = map[string][]int{}
	for _, tool := range roster {
		for i, f := range byTool[tool] {
			id := fmt.Sprint(tool, "/", i)
			if len(f.Golden) > 0 {
				golden[id] = f.Golden
			}
			findings = append(findings, cluster.Finding{ID: id, Author: tool, Text: f.Text})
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
			joined := slices.ContainsFunc(groups, func(g []string) bool { return slices.Contains(g, a) && slices.Contains(g, b) })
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

func (p pairs) plus(q pairs) pairs {
	return pairs{p.same + q.same, p.joined + q.joined, p.right + q.right}
}

func (p pairs) f1() float64 { return percent(2*p.right, p.same+p.joined) }

func (p pairs) String() string {
	return fmt.Sprintf("precision %.1f  recall %.1f  F1 %.1f", percent(p.right, p.joined), percent(p.right, p.same), p.f1())
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
