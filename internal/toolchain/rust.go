package toolchain

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const rustCrates = "Rust crates"

// RustProject is what rust-toolchain.toml says.
type RustProject struct {
	Channel string `json:"channel,omitempty"`
}

// inspectRust takes a channel only. A toolchain that is given by its path would be the repository's own.
func inspectRust(checkout string) *RustProject {
	for _, name := range []string{"rust-toolchain", "rust-toolchain.toml"} {
		content := readPlain(checkout, name)
		var file struct {
			Toolchain struct {
				Channel string `toml:"channel"`
			} `toml:"toolchain"`
		}
		if toml.Unmarshal(content, &file) != nil { // the older file is one word
			file.Toolchain.Channel = string(content)
		}
		if channel := versionIn(file.Toolchain.Channel); channel != "" {
			return &RustProject{Channel: channel}
		}
	}
	return &RustProject{}
}

func (m Machine) rustLibraries(ctx context.Context, p RustProject) []Library {
	var found []Library
	if sysroot := m.sysroot(ctx, p.Channel); sysroot != "" {
		source := filepath.Join(sysroot, "lib", "rustlib", "src", "rust", "library")
		found = append(found, library("Rust standard library", source, "rust/library", "core"))
	}
	// The cargo home itself holds the registries' tokens.
	for _, part := range []struct{ name, dir string }{
		{rustCrates, "registry/src"},
		{"Rust crates from git", "git/checkouts"},
	} {
		crates := library(part.name, filepath.Join(m.toolHome("CARGO_HOME", ".cargo"), part.dir), "$CARGO_HOME/"+part.dir, "")
		crates.Layout = Grouped
		found = append(found, crates)
	}
	return found
}

// sysroot looks for the project's channel among rustup's folders, since rustup would install one that it is asked for.
func (m Machine) sysroot(ctx context.Context, channel string) string {
	toolchains := filepath.Join(m.toolHome("RUSTUP_HOME", ".rustup"), "toolchains")
	installed := entriesOf(toolchains, channel+"-")
	// What follows the channel is the machine's architecture. A year there belongs to another, dated channel.
	installed = slices.DeleteFunc(installed, func(name string) bool { return strings.HasPrefix(name, channel+"-20") })
	if channel != "" && len(installed) > 0 {
		return filepath.Join(toolchains, installed[0])
	}
	if said := m.ask(ctx, nil, "rustc", "--print", "sysroot"); len(said) == 1 {
		return said[0]
	}
	return ""
}

// rustRequirements lists the crates that Cargo.lock takes from a registry.
func rustRequirements(s Subject) requirements {
	dirs := dirsWith(upperFiles(s.Checkout), "Cargo.lock")
	found := requirements{open: len(dirs) == 0}
	for _, dir := range dirs {
		vendored := isDir(filepath.Join(s.Checkout, dir, "vendor"))
		for _, locked := range lockedIn(s.Checkout, dir, "Cargo.lock") {
			source, _ := locked.Source.(string)
			if !strings.HasPrefix(source, "registry+") && !strings.HasPrefix(source, "sparse+") {
				continue
			}
			folder := locked.Name + "-" + locked.Version
			found.allowed = append(found.allowed, folder)
			if s.concerns(dir) && !vendored {
				found.needed = append(found.needed, folder)
			}
		}
	}
	return found
}
