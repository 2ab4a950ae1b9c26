package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/text"
)

const (
	requestTimeout = 2 * time.Minute
	// pipeTimeout ends the wait for a helper that a killed CLI has left behind.
	pipeTimeout = 5 * time.Second
)

// cli makes requests to one host with the api command, which gh and glab have in common.
type cli struct {
	name, program string
	host          string
	// hostFlags choose the host, where the environment does not.
	hostFlags []string
	env       proc.Environment
}

// Program implements Forge.
func (c cli) Program() string { return c.name }

func (c cli) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.program, args...)
	cmd.Dir = "/"
	cmd.Env = c.env
	cmd.WaitDelay = pipeTimeout
	return cmd
}

// requestError is a request that has failed. Its status is 0 if the forge gave none.
type requestError struct {
	said   string
	status int
	exit   error
}

func (e *requestError) Error() string { return fmt.Sprintf("%s (%v)", e.said, e.exit) }
func (e *requestError) Unwrap() error { return e.exit }

// invalidFields starts what glab says, with no status, when GitLab lists what is wrong with the fields that were sent.
const invalidFields = "glab: map[message:"

var statusInMessage = regexp.MustCompile(`(?m)(?:\(HTTP (\d{3})\)|: HTTP (\d{3}))\s*$`)

// request sends whatever came from a model or a person on stdin, as JSON, and never as an argument.
func (c cli) request(ctx context.Context, input []byte, out io.Writer, args ...string) *requestError {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.command(ctx, slices.Concat([]string{"api"}, c.hostFlags, args)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), out, &stderr
	err := cmd.Run()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return &requestError{said: "the operation timed out", exit: ctx.Err()}
	}
	failed := &requestError{said: text.Clip(text.Line(stderr.String()), 300), exit: err}
	if match := statusInMessage.FindStringSubmatch(stderr.String()); match != nil {
		failed.status, _ = strconv.Atoi(match[1] + match[2]) // three digits
	} else if strings.HasPrefix(failed.said, invalidFields) {
		failed.status = http.StatusBadRequest
	}
	return failed
}

func (c cli) stream(ctx context.Context, input []byte, out io.Writer, args ...string) error {
	failed := c.request(ctx, input, out, args...)
	switch {
	case failed == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return c.explain(ctx, failed)
	}
}

func (c cli) call(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := c.stream(ctx, input, &out, args...)
	return out.Bytes(), err
}

// hasStatus reports whether the forge has turned a request down for good, with one of these HTTP statuses.
func hasStatus(err error, statuses ...int) bool {
	failed, isRequest := errors.AsType[*requestError](err)
	return isRequest && slices.Contains(statuses, failed.status)
}

// isRefusal reports whether the forge has rejected what was sent, so that none of it was posted.
func isRefusal(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
}

// edit is a post's new text.
type edit struct {
	Body string `json:"body"`
}

func get[T any](ctx context.Context, c cli, path string) (value T, err error) {
	out, err := c.call(ctx, nil, path)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(out, &value)
	return value, err
}

// paginate reads every page, as the JSON values that the CLI prints one after another.
func paginate[T any](ctx context.Context, c cli, args ...string) (all []T, err error) {
	out, err := c.call(ctx, nil, append([]string{"--paginate"}, args...)...)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

func send[Made, Body any](ctx context.Context, c cli, method, path string, body Body) (made Made, err error) {
	input, err := json.Marshal(body)
	if err != nil {
		return made, err
	}
	out, err := c.call(ctx, input, "--method", method, "--input", "-", path, "--header", "Content-Type: application/json")
	if err != nil {
		return made, err
	}
	err = json.Unmarshal(out, &made)
	return made, err
}
