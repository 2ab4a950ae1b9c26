package synod_test

import (
	"context"
	"fmt"
	"log"

	"github.com/synod/synod"
)

// This reviews a change, and answers the agents' questions on the way.
func Example() {
	ctx := context.Background()
	client, err := synod.Open(ctx, synod.Config{Dir: "."})
	if err != nil {
		log.Fatal(err)
	}
	run, err := client.Start(ctx, synod.Options{Type: synod.TypeReview, Base: "main", BudgetUSD: 5})
	if err != nil {
		log.Fatal(err)
	}
	report, err := run.Wait(ctx)
	for err == nil && report.WaitingFor == synod.WaitAnswer {
		if err := run.Answer(ctx, report.Questions[0].ID, "Assume the usual case, and say so."); err != nil {
			log.Fatal(err)
		}
		report, err = run.Wait(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range report.Findings {
		fmt.Println(finding.Status, finding.Severity, finding.Title)
	}
	fmt.Println(report.State, report.Next)
}
