// Command serve runs a fake forge for trying synod by hand, and passes commands to it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/synod/synod/internal/testkit/fakeforge"
)

const usage = `usage: PROGRAM DIR github|gitlab   serve until interrupted, and print the variables that the CLI needs
       PROGRAM DIR COMMAND...      change the forge that is served from DIR

First make DIR/upstream, the bare repository, and for a fork DIR/fork. Give a remote the address $FORGE_URL, and run
git config url.DIR/upstream.insteadOf $FORGE_URL. The state is in DIR/forge.json. DIR/trouble may hold one of login,
rate, down, drop, ranges, comments and access.

` + fakeforge.Usage

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return fmt.Errorf("an argument is missing\n%s", usage)
	}
	dir, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	face := fakeforge.Face(args[1])
	if face != fakeforge.GitHub && face != fakeforge.GitLab {
		return fakeforge.Command(ctx, dir, args[1:]...)
	}
	forge, err := fakeforge.Start(dir, face)
	if err != nil {
		return err
	}
	defer forge.Close()
	settings := filepath.Join(dir, "home", ".config")
	for _, pair := range append(forge.Env(), "GH_CONFIG_DIR="+settings+"/gh", "GLAB_CONFIG_DIR="+settings+"/glab-cli") {
		fmt.Printf("export %q\n", pair)
	}
	<-ctx.Done()
	return nil
}
