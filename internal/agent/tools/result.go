package tools

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/text"
)

const (
	// maxOutput is how many bytes of a command's output the agent gets. The CLIs cut or refuse longer results.
	maxOutput = 24 << 10
	// maxReverted is how many reverted files a result names.
	maxReverted = 10
)

// Result is how a command went.
type Result struct {
	Output   string
	Exit     proc.Exit
	Reverted []string
}

// String is what the agent reads.
func (r Result) String() string {
	var lines []string
	if r.Output != "" {
		lines = append(lines, strings.TrimSuffix(r.Output, "\n"))
	}
	switch r.Exit.Ending {
	case proc.Exited:
		lines = append(lines, fmt.Sprintf("[exit code %d]", r.Exit.Code))
	case proc.Stopped:
		lines = append(lines, "[The command was stopped.]")
	case proc.TimedOut:
		const advice = "What it has built is cached, so a second try or a narrower one may be faster."
		lines = append(lines, fmt.Sprintf("[The command was stopped, because %s. %s]", r.Exit.Detail, advice))
	default:
		lines = append(lines, fmt.Sprintf("[The command was stopped, because %s.]", r.Exit.Detail))
	}
	if len(r.Reverted) > 0 {
		files := text.Capped(r.Reverted, maxReverted)
		lines = append(lines, fmt.Sprintf("[Its changes to tracked files have been undone: %s]", files))
	}
	return strings.Join(lines, "\n")
}

// excerpt reads a command's output. Of a long one it keeps the start and the end, where tests give their verdict.
func excerpt(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(file, maxOutput))
	output := string(start)
	if info.Size() > maxOutput {
		const gap = "%s\n[%d bytes are left out here. Use grep, head or tail to see less at a time.]\n%s"
		output = fmt.Sprintf(gap, start[:maxOutput/2], info.Size()-maxOutput, proc.Tail(path, maxOutput/2))
	}
	return strings.ToValidUTF8(output, "\ufffd"), err
}
