package proc

import (
	"os"
	"runtime"
	"syscall"
	"time"
)

// grace is the time between TERM and KILL, in which an agent saves its conversation.
const grace = 3 * time.Second

// process is one row of the system's process table.
type process struct {
	pid, parent, session int
	started              int64
	zombie               bool
}

// identity tells a process from a later one with the same pid.
type identity struct {
	PID     int    `json:"pid"`
	Started int64  `json:"started"`
	Boot    string `json:"boot"`
}

func identify(pid int) identity {
	p, _ := lookUp(pid)
	return identity{PID: pid, Started: p.started, Boot: bootID()}
}

func (id identity) alive() bool {
	p, ok := lookUp(id.PID)
	return ok && !p.zombie && p.started == id.Started
}

// family lists the living processes that came from root: its session, and
// whatever descends from that or from this supervisor, which inherits orphans.
func family(root identity) []int {
	// While a session has members its id is not given out again; if it has been, the session is another.
	leader, taken := lookUp(root.PID)
	ownSession := !taken || leader.started == root.Started
	table := processes()
	member := map[int]bool{os.Getpid(): true}
	var living []int
	for grew := true; grew; {
		grew = false
		for _, p := range table {
			if !member[p.pid] && (member[p.parent] || ownSession && p.session == root.PID) {
				member[p.pid] = true
				grew = true
				if !p.zombie {
					living = append(living, p.pid)
				}
			}
		}
	}
	return living
}

// terminate also runs after a normal exit, since agents leave servers and watchers behind.
// They get no time to save anything once urgent holds.
func terminate(root identity, urgent func() bool) {
	warned := map[int]bool{}
	for began := time.Now(); time.Since(began) < 3*grace; time.Sleep(pollEvery) {
		living := family(root)
		if len(living) == 0 {
			return
		}
		for _, pid := range living {
			if time.Since(began) > grace || urgent() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !warned[pid] {
				warned[pid] = true
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
	}
}

func soonChildless() bool {
	for began := time.Now(); !childless(); time.Sleep(time.Millisecond) {
		if runtime.GOOS != "linux" || time.Since(began) > settling {
			return false
		}
	}
	return true
}
