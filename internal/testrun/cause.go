package testrun

// Cause is why tests did not come to a result.
type Cause string

// The causes.
const (
	// CauseBuild is an error of a compiler, or a syntax error.
	CauseBuild Cause = "build"
	// CauseImport means that a test file, or something that it imports, could not be loaded.
	CauseImport Cause = "import"
	// CauseSetup is an error in a fixture or a hook, before or after the test itself.
	CauseSetup Cause = "setup"
	// CauseNoTests means that no test was found, or that all were skipped.
	CauseNoTests Cause = "no_tests"
	// CauseTimeout is the time limit of the command, or that of the runner.
	CauseTimeout Cause = "timeout"
	// CauseNotStarted means that the program was not found, or refused its arguments.
	CauseNotStarted Cause = "not_started"
	// CauseCrash means that the process ended, or an error was thrown, and no test can be blamed.
	CauseCrash Cause = "crash"
	// CauseUnexplained means that the runner was told not to print why a test failed, and it may not have run.
	CauseUnexplained Cause = "unexplained"
	// CauseExitCode means that the exit code contradicts the runner's summary.
	CauseExitCode Cause = "exit_code"
)

// problem is something that kept tests from coming to a result.
type problem struct {
	cause           Cause
	reason, missing string
}

func buildProblem(missing string) problem {
	return problem{cause: CauseBuild, reason: "the code did not build", missing: missing}
}

func importProblem(missing string) problem {
	return problem{cause: CauseImport, reason: "a module could not be loaded", missing: missing}
}

func setupProblem(missing string) problem {
	return problem{cause: CauseSetup, reason: "a test's setup or teardown failed", missing: missing}
}

func notStartedProblem(missing string) problem {
	return problem{cause: CauseNotStarted, reason: "the command could not be started", missing: missing}
}

func noTestsProblem(missing string) problem {
	return problem{cause: CauseNoTests, reason: "no tests were found", missing: missing}
}

func timeoutProblem() problem {
	return problem{cause: CauseTimeout, reason: "a test timed out"}
}

func crashProblem() problem {
	return problem{cause: CauseCrash, reason: "the test process crashed or stopped early"}
}
