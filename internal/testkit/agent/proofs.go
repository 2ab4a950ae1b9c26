package main

import (
	"context"
	"encoding/json"
	"os/exec"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

func (a *actor) claim(titles []string) {
	for _, title := range titles {
		finding := testkit.Finding{Title: title, Detail: title, Severity: run.High, Evidence: testkit.InCalc("total := 0")}
		a.answer.Findings = append(a.answer.Findings, finding)
	}
}

func (a *actor) prove(command string, tests []string) {
	files := inWorld("proofs", a.input.Finding.Title) + "/."
	check(exec.CommandContext(context.Background(), "cp", "-R", files, ".").Run())
	a.extra["command"] = must(json.Marshal(command))
	a.extra["tests"] = must(json.Marshal(tests))
}
