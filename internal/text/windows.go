//go:build windows

package text

// synod supervises agents with Unix sessions, signals and locks.
// This stops a build for Windows with one line that says what to do.
var _ = On_Windows_install_and_run_synod_inside_WSL
