package acp

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// maxFile bounds a file that the bridge reads for an agent.
const maxFile = 8 << 20

// readFile serves fs/read_text_file.
func (c *client) readFile(params json.RawMessage) (any, *sdk.RequestError) {
	var asked sdk.ReadTextFileRequest
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	if !filepath.IsAbs(asked.Path) || !c.plan.Rights.mayRead([]string{asked.Path}, c.plan.Dir) {
		return nil, sdk.NewInvalidParams(asked.Path + " is no absolute path in the folders that this call may read")
	}
	content, err := readRegular(asked.Path)
	if err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	lines := slices.Collect(strings.Lines(content))
	if asked.Line != nil { // the first is 1
		lines = lines[clamp(*asked.Line-1, len(lines)):]
	}
	if asked.Limit != nil {
		lines = lines[:clamp(*asked.Limit, len(lines))]
	}
	return sdk.ReadTextFileResponse{Content: strings.Join(lines, "")}, nil
}

func clamp(n int64, limit int) int64 { return min(max(n, 0), int64(limit)) }

func readRegular(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New(path + " is not a file")
	case info.Size() > maxFile:
		return "", fmt.Errorf("%s is larger than %d MB", path, maxFile>>20)
	}
	content, err := os.ReadFile(path)
	return string(content), err
}
