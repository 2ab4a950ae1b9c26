// Review has synod review the change in the working directory, and prints the confirmed findings.
// It needs the synod executable on the PATH, and its agents' calls cost what those of `synod review` do.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/synod/synod"
)

func main() {
	log.SetFlags(0)
	if err := review(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func review(ctx context.Context) error {
	client, err := synod.Open(ctx, synod.Config{Dir: "."})
	if err != nil {
		return err
	}
	run, err := client.Start(ctx, synod.Options{Type: synod.TypeReview})
	if err != nil {
		return err
	}
	report, err := run.Wait(ctx)
	if err != nil {
		return err
	}
	for _, finding := range report.Findings {
		if finding.Status != synod.StatusConfirmed {
			continue
		}
		fmt.Printf("%s: %s\n", finding.Severity, finding.Title)
		for _, evidence := range finding.Evidence {
			fmt.Printf("  %s:%d\n", evidence.Path, evidence.Line)
		}
	}
	// Unless the run is done, an empty list does not mean that the change is sound.
	if report.State != synod.StateDone {
		return fmt.Errorf("run %s is %s. Next: %s", report.ID, report.State, report.Next)
	}
	return nil
}
