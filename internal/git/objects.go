package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
)

// maxBlob bounds what Objects holds in memory for one file. Forges refuse files of half this size.
const maxBlob = 256 << 20

// Objects reads committed files through one git process. It never touches the file system
// on a path's behalf, so neither ".." nor a symbolic link can lead it out of a commit.
type Objects struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	err error
}

// Objects starts the reader. The caller closes it.
func (r Repo) Objects(ctx context.Context) (*Objects, error) {
	cmd := r.command(ctx, "cat-file", "--batch", "-z", "--follow-symlinks")
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("read the repository at %s: %w", r.Dir, err)
	}
	return &Objects{cmd: cmd, in: in, out: bufio.NewReader(out)}, nil
}

// Read returns a file of a commit, and whether it is there. Close reports a failure to look.
func (o *Objects) Read(commit, path string) ([]byte, bool) {
	if o.err != nil || commit == "" || !fs.ValidPath(strings.ToValidUTF8(path, "_")) || strings.Contains(path, "\x00") {
		return nil, false
	}
	data, found, err := o.request(commit + ":" + path)
	if err != nil {
		o.err = fmt.Errorf("git cat-file: read %s: %w", path, err)
	}
	return data, found && data != nil && err == nil
}

// Has reports whether the repository has an object.
func (o *Objects) Has(id string) bool {
	_, found, err := o.request(id)
	return found && err == nil
}

// request gives the content of a blob. Of any other object it only reports that it is there.
func (o *Objects) request(name string) ([]byte, bool, error) {
	if _, err := fmt.Fprint(o.in, name, "\x00"); err != nil {
		return nil, false, err
	}
	header, err := o.header(name)
	if err != nil {
		return nil, false, err
	}
	// The header is "ID TYPE SIZE", "PROBLEM SIZE" for a bad link, or "NAME missing".
	fields := strings.Fields(header)
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " submodule\n") {
		return nil, false, nil
	}
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return nil, false, fmt.Errorf("unexpected header %q: %w", header, err)
	}
	if fields[1] != "blob" || size > maxBlob {
		_, err := o.out.Discard(size + 1)
		return nil, true, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.out, data)
	return data[:size], true, err
}

// header reads an answer's first line. One that repeats the name has as many more lines as that has.
func (o *Objects) header(name string) (string, error) {
	header, err := o.out.ReadString('\n')
	for err == nil && strings.HasPrefix(name, header) {
		var more string
		more, err = o.out.ReadString('\n')
		header += more
	}
	return header, err
}

// Close ends the process and returns the first error of any Read.
func (o *Objects) Close() error {
	_ = o.in.Close()
	if err := o.cmd.Wait(); o.err == nil && err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	return o.err
}

// Blob returns the first limit bytes of a blob, and reports whether that is all of it.
func (o *Objects) Blob(id string, limit int) (data []byte, whole bool, err error) {
	if _, err := io.WriteString(o.in, id+"\x00"); err != nil {
		return nil, false, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, false, fmt.Errorf("git cat-file: read %s: %w", id, err)
	}
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, false, fmt.Errorf("the repository lacks the file %s: git cat-file said %q", id, header)
	}
	data = make([]byte, min(size, limit))
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, false, fmt.Errorf("git cat-file: read %s: %w", id, err)
	}
	_, err = o.out.Discard(size - len(data) + 1)
	return data, len(data) == size, err
}
