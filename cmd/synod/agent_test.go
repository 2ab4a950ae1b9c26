package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// agentVariable hands the scripted agent to a test that runs where it cannot be built.
const agentVariable = "SYNOD_TEST_AGENT"

// scriptedAgent is built apart, since the test binary takes twenty times as long to start.
var scriptedAgent = sync.OnceValue(func() string {
	if built := os.Getenv(agentVariable); built != "" {
		return built
	}
	built := filepath.Join(filepath.Dir(must(exec.LookPath("synod"))), "agent")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", built, "../../internal/testkit/agent")
	build.Stderr = os.Stderr
	check(build.Run())
	return built
})

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// calls lists the keys of the calls that were started, and their pids.
func (w world) calls() (keys []string, pids []int) {
	data, _ := os.ReadFile(w.path("calls"))
	for line := range strings.Lines(string(data)) {
		key, pid, _ := strings.Cut(strings.TrimSpace(line), " ")
		keys, pids = append(keys, key), append(pids, must(strconv.Atoi(pid)))
	}
	return keys, pids
}

func (w world) livingAgents() []int {
	_, pids := w.calls()
	return slices.DeleteFunc(pids, func(pid int) bool { return !isAlive(pid) })
}

// isAlive is false for a zombie, which some machines' first process takes long to collect.
func isAlive(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // only Linux has it
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}
