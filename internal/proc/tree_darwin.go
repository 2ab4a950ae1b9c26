package proc

import "golang.org/x/sys/unix"

const zombieState = 5

// adoptOrphans has no counterpart here: a descendant that leaves the session and its parent escapes.
func adoptOrphans() error { return nil }

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

func processes() []process {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]process, len(rows))
	for i := range rows {
		table[i] = fromKernel(&rows[i])
	}
	return table
}

func lookUp(pid int) (process, bool) {
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(row.Proc.P_pid) != pid {
		return process{}, false
	}
	return fromKernel(row), true
}

func fromKernel(row *unix.KinfoProc) process {
	pid := int(row.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return process{
		pid: pid, parent: int(row.Eproc.Ppid), session: session,
		started: row.Proc.P_starttime.Nano(), zombie: row.Proc.P_stat == zombieState,
	}
}

// childless cannot be known, since orphans go to launchd.
func childless() bool { return false }
