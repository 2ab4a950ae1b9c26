package fakeforge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

// Usage lists the commands.
const Usage = `The commands are about the pull request that was opened last, or else about number 7.
  open [me:]BRANCH BASE [AUTHOR]   open a pull request, with me: from the fork
  check REF NAME STATE [LOG]       end a pending job, or add a try: pending, passed, failed, cancelled or skipped
  status REF NAME STATE [SUMMARY]  the same for an outside service, which has no log and cannot be run again
  rerun-gives STATE                what a job gives when it is run again; at first, what it gave before
  comment AUTHOR [PATH LINE] TEXT  comment in the conversation, or on the diff
  review AUTHOR TEXT               submit a review that has only a body
  reply THREAD AUTHOR TEXT         THREAD is the id of its first post, or a part of that post's text
  resolve THREAD
  merge
  close
In TEXT and LOG, \n starts a new line.`

// Command has the forge that is served from a folder carry out one of the commands in Usage.
func Command(ctx context.Context, dir string, args ...string) error {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dir, socketFile))
	}
	client := http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	body, _ := json.Marshal(args) // plain data
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost/command", bytes.NewReader(body))
	if err != nil {
		return err
	}
	answer, err := client.Do(call)
	if err != nil {
		return err
	}
	said, err := io.ReadAll(answer.Body)
	if answer.StatusCode != http.StatusOK {
		err = errors.New(string(said))
	}
	return errors.Join(err, answer.Body.Close())
}

func (f *Forge) serveCommand(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.do(sent[[]string](request{Request: r}))
	if err := errors.Join(err, f.save()); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

type command struct {
	counts []int
	run    func(args []string) error
}

func (f *Forge) do(args []string) error {
	pull := f.state.current()
	commands := map[string]command{
		"open":        {[]int{2, 3}, f.openByHand},
		"check":       {[]int{3, 4}, func(args []string) error { return f.setCheck(args, false) }},
		"status":      {[]int{3, 4}, func(args []string) error { return f.setCheck(args, true) }},
		"rerun-gives": {[]int{1}, f.setRerun},
		"comment":     {[]int{2, 4}, f.comment},
		"review":      {[]int{2}, f.review},
		"reply":       {[]int{3}, f.reply},
		"resolve":     {[]int{1}, f.resolveThread},
		"merge":       {[]int{0}, func([]string) error { return f.merge(pull) }},
		"close":       {[]int{0}, func([]string) error { return f.end(pull, handoff.PullClosed) }},
	}
	if len(args) == 0 || !slices.Contains(commands[args[0]].counts, len(args)-1) {
		return fmt.Errorf("%q is no command\n%s", args, Usage)
	}
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], `\n`, "\n")
	}
	f.head(pull)
	return commands[args[0]].run(args[1:])
}

func (f *Forge) openByHand(args []string) error {
	p := Pull{Title: "Opened by hand", Head: args[0], Target: args[1], Author: append(args, me)[2]}
	if !strings.Contains(p.Head, ":") {
		p.Head = upstreamOwner + ":" + p.Head
	}
	_, err := f.open(p)
	return err
}

func parseState(word string) (handoff.CheckState, error) {
	state := handoff.CheckState(word)
	if _, known := gitHubConclusions[state]; !known {
		return "", fmt.Errorf("a check has no state %q", word)
	}
	return state, nil
}

func (f *Forge) setCheck(args []string, external bool) error {
	commit, err := f.resolve(args[0])
	if err != nil {
		return err
	}
	state, err := parseState(args[2])
	if err != nil {
		return err
	}
	check := find(f.state.Checks, func(c *Check) bool {
		return c.Commit == commit && c.Name == args[1] && c.State == handoff.CheckPending
	})
	if check == nil {
		check = f.state.addCheck(Check{Commit: commit, Name: args[1]})
	}
	check.State, check.Log, check.External = state, append(args, "")[3], external
	return nil
}

func (f *Forge) setRerun(args []string) (err error) {
	f.state.RerunGives, err = parseState(args[0])
	return err
}

func (f *Forge) comment(args []string) error {
	post := Post{Pull: f.state.current().Number, User: User{args[0]}, Body: args[len(args)-1]}
	if len(args) > 2 {
		line, err := strconv.Atoi(args[2])
		if err != nil {
			return err
		}
		post.Path, post.Line = args[1], line
	}
	f.state.addComment(post)
	return nil
}

func (f *Forge) review(args []string) error {
	f.state.addReview(Post{Pull: f.state.current().Number, User: User{args[0]}, Body: args[1]})
	return nil
}

func (f *Forge) thread(name string) (*Post, error) {
	id, notID := strconv.Atoi(name)
	first := find(slices.Concat(f.state.Comments, f.state.Reviews), func(p *Post) bool {
		return p.ReplyTo == 0 && (p.ID == id || notID != nil && strings.Contains(p.Body, name))
	})
	if first == nil {
		return nil, fmt.Errorf("there is no thread %q", name)
	}
	return first, nil
}

func (f *Forge) reply(args []string) error {
	first, err := f.thread(args[0])
	if err == nil {
		f.state.addReply(first, args[1], args[2])
	}
	return err
}

func (f *Forge) resolveThread(args []string) error {
	first, err := f.thread(args[0])
	if err == nil {
		first.Resolved = true
	}
	return err
}
