package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/config/tomledit"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// Editor changes the user's config file, or the project's. It never grants trust.
type Editor struct {
	Home      store.Home
	Project   Project
	InProject bool
	Shell     proc.Environment
}

// Written says what Set has done. Its notes say why the value may not apply.
type Written struct {
	Key, File string
	Notes     []string
}

// Set writes one value, if the file then loads. Everything else in the file stays as it is.
func (e Editor) Set(ctx context.Context, key, value string) (Written, error) {
	a, err := parseAssignment(key, value)
	if err != nil {
		return Written{}, err
	}
	unlock, err := store.Lock(ctx, e.Home.Path("config.lock"))
	if err != nil {
		return Written{}, err
	}
	defer unlock()
	before, err := e.read()
	if err != nil {
		return Written{}, err
	}
	after, err := e.edited(before, a)
	if err != nil {
		return Written{}, err
	}
	wasTrusted := Trusted(e.Home, e.Project)
	if err := e.write(after); err != nil {
		return Written{}, fault.New("cannot write %s: %w", e.path(), err).Next("check that you may write to its folder")
	}
	written := Written{Key: a.path.String(), File: e.path()}
	written.Notes = slices.Concat(e.trustNotes(a, wasTrusted), e.precedenceNotes(a))
	return written, nil
}

func (e Editor) path() string {
	if e.InProject {
		return filepath.Join(e.Project.Root, ProjectPath(File))
	}
	return e.Home.ConfigFile
}

// read gives the file's bytes. It refuses what loading refuses, such as a project's link that leaves the checkout.
func (e Editor) read() (data []byte, err error) {
	if e.InProject {
		_, err = e.Project.Read(File)
	} else {
		_, err = ReadText(e.path(), FileLimit)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(e.path())
}

func (e Editor) edited(before []byte, a assignment) ([]byte, error) {
	content, encode := text.DecodeForEditing(before)
	document, err := tomledit.Parse(content)
	if err != nil {
		return nil, cmp.Or(e.validate(before), err) // loading names the line
	}
	content, err = a.applyTo(document)
	if err != nil {
		return nil, fault.Usage("cannot set %s in %s: %w", a.path, e.path(), err).Next("edit the file by hand")
	}
	after, err := encode(content)
	if err != nil {
		return nil, fault.Usage("the encoding of %s cannot hold that value", e.path()).Next("save the file as UTF-8")
	}
	err = e.validate(after)
	if err == nil {
		return after, nil
	}
	if earlier := e.validate(before); earlier != nil { // its line is the one in the file as it stands
		return nil, earlier
	}
	return nil, err
}

func (e Editor) validate(data []byte) error {
	decoded, _ := text.Decode(data) // read has refused what is not text
	var c Config
	if err := Decode(e.path(), decoded.Text, &c); err != nil {
		return err
	}
	_, err := c.Catalogue()
	return err
}

func (e Editor) write(data []byte) error {
	if e.InProject {
		return replaceFile(e.path(), data, projectDirMode, projectFileMode)
	}
	return replaceFile(e.path(), data, store.DirMode, store.FileMode)
}

func (e Editor) trustNotes(a assignment, wasTrusted bool) []string {
	switch {
	case !e.InProject || Trusted(e.Home, e.Project):
		return nil
	case wasTrusted:
		return []string{"This changes the settings that you have trusted, so the repository is untrusted again. " +
			"Run `synod trust` to let them apply."}
	case a.needsTrust():
		return []string{"It applies once you run `synod trust`."}
	default:
		return nil
	}
}

// precedenceNotes names a stronger source that sets the key too.
func (e Editor) precedenceNotes(a assignment) []string {
	origins, err := Explain(e.Home, e.Project, e.Shell)
	if err != nil {
		return []string{fmt.Sprintf("The settings cannot be loaded, for another reason: %s.", err)}
	}
	key := strings.Join(a.path, ".")
	for _, o := range origins {
		same := o.Key == key || strings.HasPrefix(o.Key, key+".")
		stronger := strings.HasPrefix(o.Source, "SYNOD_") || o.Source == ProjectPath(File) && !e.InProject
		if same && stronger {
			return []string{o.Source + " sets it too, and takes precedence."}
		}
	}
	return nil
}
