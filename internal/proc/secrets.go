package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// exitNotFound is a shell's code for a command that it cannot find.
const exitNotFound = 127

// learnSecrets falls back on the job's variables, which are all that a pool's host has.
func (s *supervisor) learnSecrets(variables Environment) {
	known, err := store.ReadJSON[secret.Mask](s.job.SecretsFile)
	if err != nil {
		known = secret.In(variables...)
	}
	s.secrets = known.With(secret.In(s.job.Set...)...)
	s.scrubbers = []*secret.Scrubber{s.secrets.Scrubber(s.folder.Stdout()), s.secrets.Scrubber(s.folder.Stderr())}
}

func (s *supervisor) scrub(ended bool) {
	for _, scrubber := range s.scrubbers {
		if err := scrubber.Scrub(ended); err != nil && ended {
			fmt.Fprintln(os.Stderr, "hide the secrets in the output:", err)
		}
	}
}

// fillIn gives the command the values that it refers to. They are in no file of the job.
// A command that lacks one fails, since it might pass for nothing.
func (s *supervisor) fillIn(env Environment) *Exit {
	if !s.job.FillsIn {
		return nil
	}
	granted := slices.DeleteFunc(slices.Clone(s.secrets), func(known secret.Secret) bool {
		return !slices.Contains(s.job.Granted, known.Name)
	})
	last := len(s.job.Argv) - 1
	command, missing := secret.In(env...).With(granted...).Reveal(s.job.Argv[last])
	if len(missing) > 0 {
		detail := "it was not run, since it has no value for the secret " + strings.Join(missing, ", ")
		return &Exit{Ending: Exited, Code: exitNotFound, Detail: detail}
	}
	s.job.Argv[last] = command
	return nil
}
