package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/synod/synod/internal/store"
)

// RelayCommand is the hidden subcommand that calls Relay.
const RelayCommand = "__relay"

// serviceVariables let a service run git as the user does. It gets none of the job's secrets.
var serviceVariables = []string{"PATH", "HOME", "XDG_CONFIG_HOME"}

// Service is a program that a job may talk to, although it runs outside the job's sandbox. The supervisor
// starts it for each connection to the socket, with that connection as its standard input and output.
//
// This file makes its own system calls, because importing package net would slow the start of every supervisor.
type Service struct {
	Socket string   `json:"socket"`
	Argv   []string `json:"argv"`
	// Busy names a file that exists while the service works for the job. The job is not stalled during that time.
	Busy string `json:"busy"`
}

func (s *Service) busy() bool { return s != nil && store.Exists(s.Busy) }

// listen serves connections until the supervisor exits.
func (s *Service) listen(env Environment) error {
	err := errors.Join(os.MkdirAll(filepath.Dir(s.Socket), store.DirMode), store.Remove(s.Socket))
	if err != nil {
		return err
	}
	listener, err := openSocket(s.Socket, syscall.Bind)
	if err != nil {
		return fmt.Errorf("listen on %s: %w", s.Socket, err)
	}
	if err := syscall.Listen(listener, syscall.SOMAXCONN); err != nil {
		return fmt.Errorf("listen on %s: %w", s.Socket, err)
	}
	go s.accept(listener, env.Only(serviceVariables...))
	return nil
}

func (s *Service) accept(listener int, env Environment) {
	for {
		fd, _, err := syscall.Accept(listener)
		if errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.ECONNABORTED) {
			continue
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "accept a connection:", err)
			return
		}
		syscall.CloseOnExec(fd)
		if err := s.serve(os.NewFile(uintptr(fd), s.Socket), env); err != nil {
			fmt.Fprintln(os.Stderr, "start the service:", err)
		}
	}
}

// serve leaves the process to the supervisor, which reaps all its children and ends them with the job.
func (s *Service) serve(connection *os.File, env Environment) error {
	defer connection.Close()
	attributes := &os.ProcAttr{
		Dir:   "/",
		Env:   append([]string{}, env...), // nil would mean this process's environment
		Files: []*os.File{connection, connection, os.Stderr},
	}
	process, err := os.StartProcess(s.Argv[0], s.Argv, attributes)
	if err != nil {
		return err
	}
	return process.Release()
}

// Relay connects in and out to the service behind a socket, and returns when the service hangs up.
func Relay(socket string, in io.Reader, out io.Writer) error {
	fd, err := openSocket(socket, syscall.Connect)
	if err != nil {
		return fmt.Errorf("connect to %s: %w", socket, err)
	}
	connection := os.NewFile(uintptr(fd), socket)
	defer connection.Close()
	go func() {
		_, _ = io.Copy(connection, in) // however the input ends, the service is told
		_ = syscall.Shutdown(fd, syscall.SHUT_WR)
	}()
	_, err = io.Copy(out, connection)
	return err
}

// openSocket binds or connects a new socket. A socket's address holds only about a hundred bytes,
// so the process changes to the socket's folder and uses the name alone.
func openSocket(path string, attach func(int, syscall.Sockaddr) error) (int, error) {
	if err := os.Chdir(filepath.Dir(path)); err != nil {
		return 0, err
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	syscall.CloseOnExec(fd)
	return fd, attach(fd, &syscall.SockaddrUnix{Name: filepath.Base(path)})
}
