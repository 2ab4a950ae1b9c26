package gather

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// typedPrefix starts the name of a secret that only a command holds.
const typedPrefix = "typed-"

// Secrets are what one command of synod's knows for a run: the values to hide, and the ones that its checks may use.
type Secrets struct {
	Known secret.Mask

	home    store.Home
	salt    string
	granted []string
	// typed are those that Conceal has named, and that are not stored yet.
	typed secret.Mask
}

// Find looks in the calling shell, the providers' variables, the git config and the included files.
func Find(ctx context.Context, home store.Home, root string, shell proc.Environment, cfg config.Config) *Secrets {
	known := secret.In(shell...)
	for name, provider := range cfg.Providers {
		for _, pair := range provider.Environment(shell) {
			key, value, _ := strings.Cut(pair, "=")
			known = append(known, secret.Setting("providers."+name+":"+key, key, value)...)
		}
	}
	known = slices.Concat(known, Remotes(ctx, root), Included(ctx, root, cfg.Workspace.Include))
	return &Secrets{Known: WithoutPublic(known, root, home.Dir).With(), home: home}
}

// Inherit takes over what the commands of an earlier run could use.
func (s *Secrets) Inherit(earlier store.Folder) error {
	granted, err := earlier.Granted()
	s.grant(granted)
	return err
}

func (s *Secrets) grant(names []string) {
	s.granted = text.Union(s.granted, names)
	s.Known = s.Known.With(s.home.Typed(names)...)
}

// Conceal returns a command of the user's with references in place of its secrets, those that are only typed there too.
func (s *Secrets) Conceal(ctx context.Context, command string) (string, error) {
	return s.conceal(ctx, command, Command(command))
}

// ConcealKnown is Conceal for a command in which only the known secrets count.
func (s *Secrets) ConcealKnown(ctx context.Context, command string) (string, error) {
	return s.conceal(ctx, command, nil)
}

func (s *Secrets) conceal(ctx context.Context, command string, typed secret.Mask) (string, error) {
	_, holdsSecret := slices.Concat(s.Known, typed).Find([]byte(command))
	if !holdsSecret {
		return command, nil
	}
	if s.salt == "" {
		salt, err := store.Secret(ctx, s.home.Path("salt"))
		if err != nil {
			return "", err
		}
		s.salt = salt
	}
	concealed, used := s.Known.Conceal(command, typed, s.typedName)
	for _, one := range used {
		s.granted = text.Union(s.granted, []string{one.Name})
		if strings.HasPrefix(one.Name, typedPrefix) {
			s.typed = s.typed.With(one)
			s.Known = s.Known.With(one)
		}
	}
	return concealed, nil
}

// typedName is the same for one value in all runs of a home, so a check keeps its id. Nobody can guess the value by it.
func (s *Secrets) typedName(value secret.Value) string {
	const length = 6
	mac := hmac.New(sha256.New, []byte(s.salt))
	mac.Write([]byte(value))
	return typedPrefix + hex.EncodeToString(mac.Sum(nil)[:length])
}

// ConcealGiven is Conceal for commands that the user gives now. The references that they have written count too.
func (s *Secrets) ConcealGiven(ctx context.Context, commands []string) ([]string, error) {
	var concealed []string
	for _, command := range commands {
		s.grant(secret.References(command))
		one, err := s.Conceal(ctx, command)
		if err != nil {
			return nil, err
		}
		concealed = append(concealed, one)
	}
	return concealed, nil
}

// ConcealPlan conceals the checks of a plan that the user has written, except for those that an agent has drafted,
// and hides the secrets in its other texts.
func (s *Secrets) ConcealPlan(ctx context.Context, plan *build.Plan, drafted []string) error {
	for _, option := range plan.Options {
		for _, stage := range option.Stages {
			for i, command := range stage.Checks {
				if slices.Contains(drafted, command) {
					continue
				}
				concealed, err := s.Conceal(ctx, command)
				if err != nil {
					return err
				}
				stage.Checks[i] = concealed
			}
		}
	}
	return secret.Within(s.Known, plan)
}

// Require refuses a command that refers to a secret for which there is no value.
func (s *Secrets) Require(command string) error {
	_, missing := s.Known.Reveal(command)
	if len(missing) == 0 {
		return nil
	}
	next := "set that variable or restore that file, and try again"
	if strings.HasPrefix(missing[0], typedPrefix) {
		next = "give the same command again with --check, with the secret in it"
	}
	return fault.Usage("the command %q needs the secret %s, for which there is no value here",
		text.Line(command), missing[0]).Next("%s", next)
}

// RequireShared refuses commands for a pool if they hold a secret that no host can have.
func (s *Secrets) RequireShared(commands []string) error {
	for _, command := range commands {
		for _, name := range secret.References(command) {
			if strings.HasPrefix(name, typedPrefix) {
				return fault.Usage("the command %q holds a secret, and no secret is sent to a pool", text.Line(command)).
					Next("set it as a variable on the pool's hosts, and write $NAME in the command, in single quotes")
			}
		}
	}
	return nil
}

// Grant lets a run's commands use what has been concealed or inherited, now and in later runs.
func (s *Secrets) Grant(folder store.Folder) error {
	if err := folder.Grant(s.granted); err != nil {
		return err
	}
	for _, typed := range s.typed {
		if err := s.home.KeepTyped(typed); err != nil {
			return err
		}
	}
	return nil
}
