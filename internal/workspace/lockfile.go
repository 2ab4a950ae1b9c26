package workspace

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

var (
	goSumLine = regexp.MustCompile(`^([\w./~-]+ v[\w.+/-]+ h1:[\w+/=]+)?$`)
	yarnLine  = regexp.MustCompile(`^(#.*|"?[\w@./-]+@.*:|  +[\w@./"-]+(:| ".*"| [\w+/=.^~*-]+))?$`)
	// trailingComma is what Bun adds to JSON.
	trailingComma = regexp.MustCompile(`,(\s*[}\]])`)
)

// lockfiles maps each name to a test of its format. Those with none are short enough to be reviewed when they are new.
var lockfiles = map[string]func([]byte) bool{
	"go.sum": isGoSum, "go.work.sum": isGoSum, "yarn.lock": isYarnLock, "bun.lock": isBunLock,

	"package-lock.json": json.Valid, "npm-shrinkwrap.json": json.Valid, "deno.lock": json.Valid,
	"Pipfile.lock": json.Valid, "composer.lock": json.Valid, "Package.resolved": json.Valid,
	"packages.lock.json": json.Valid, "flake.lock": json.Valid,

	"Cargo.lock": isTOML, "poetry.lock": isTOML, "uv.lock": isTOML, "pdm.lock": isTOML,
	"pnpm-lock.yaml": isYAML, "pixi.lock": isYAML, "pubspec.lock": isYAML, "Podfile.lock": isYAML,

	"Gemfile.lock": nil, "mix.lock": nil, "gradle.lockfile": nil, ".terraform.lock.hcl": nil,
}

func isLockfile(file string) bool {
	_, known := lockfiles[path.Base(file)]
	return known
}

// wellFormedLockfile tells a lockfile from code that only has its name.
func wellFormedLockfile(file string, data []byte) bool {
	valid := lockfiles[path.Base(file)]
	return valid != nil && valid(data)
}

func isGoSum(data []byte) bool    { return everyLine(goSumLine, data) }
func isYarnLock(data []byte) bool { return everyLine(yarnLine, data) || isYAML(data) }
func isBunLock(data []byte) bool  { return json.Valid(trailingComma.ReplaceAll(data, []byte("$1"))) }
func isTOML(data []byte) bool     { return toml.Unmarshal(data, new(map[string]any)) == nil }

// isYAML asks for the key that gives the format's version, since a good deal of code is valid YAML.
func isYAML(data []byte) bool {
	var keys map[string]yaml.Node
	if yaml.Unmarshal(data, &keys) != nil {
		return false
	}
	for _, key := range []string{"lockfileVersion", "__metadata", "version", "sdks", "COCOAPODS"} {
		if _, has := keys[key]; has {
			return true
		}
	}
	return false
}

func everyLine(pattern *regexp.Regexp, data []byte) bool {
	for line := range bytes.Lines(data) {
		if !pattern.Match(bytes.TrimRight(line, "\r\n")) {
			return false
		}
	}
	return true
}
