package state

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"time"

	"github.com/synod/synod/internal/run"
)

// Input starts a workflow. The run's folder must exist already.
type Input struct {
	Run       string     `json:"run"`
	Type      string     `json:"type"`
	Task      string     `json:"task"`
	TaskQueue string     `json:"taskQueue"`
	Spec      run.Ref    `json:"spec"`
	Seats     run.Seats  `json:"seats"`
	Policy    run.Policy `json:"policy"`
	// Indexed says that the namespace has synod's search attributes.
	Indexed bool `json:"indexed"`
	// HostTimeout is set for a run on a pool, whose activities go to the host that has claimed it.
	HostTimeout time.Duration `json:"hostTimeout,omitempty"`
	// Part names a child workflow within its run. The root has none.
	Part string `json:"part,omitempty"`
	// Link ties a child workflow to its parent.
	Link Link `json:"link,omitzero"`
	// Progress is the state to carry on from; without it the workflow starts from nothing.
	Progress *Progress `json:"progress,omitempty"`
}

// Link says how a child workflow keeps its copy of the controls in step. It is empty for the root, and for a child of
// an earlier release's workflow, which deals with the root itself.
type Link struct {
	// Parent is the id of the workflow that passes the controls down, and the child's changes up.
	Parent string `json:"parent,omitempty"`
	// Informed means that Progress has the controls already.
	Informed bool `json:"informed,omitempty"`
	// Detached means that the parent has continued as new, and so has to be told when the child ends.
	Detached bool `json:"detached,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (in Input) MarshalJSON() ([]byte, error) {
	state, err := json.Marshal(in.Progress)
	if err != nil {
		return nil, err
	}
	if len(state) <= packAbove {
		return json.Marshal(plainInput(in))
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if _, err := zip.Write(state); err != nil {
		return nil, err
	}
	if err := zip.Close(); err != nil {
		return nil, err
	}
	in.Progress = nil
	return json.Marshal(packedInput{plainInput(in), packed.Bytes()})
}

// UnmarshalJSON implements json.Unmarshaler.
func (in *Input) UnmarshalJSON(data []byte) error {
	var read packedInput
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	*in = Input(read.plainInput)
	if read.Packed == nil {
		return nil
	}
	unzip, err := gzip.NewReader(bytes.NewReader(read.Packed))
	if err != nil {
		return fmt.Errorf("the packed state is damaged: %w", err)
	}
	return json.NewDecoder(unzip).Decode(&in.Progress)
}

// Fits reports whether a workflow can be started with this input.
func (in Input) Fits() bool { return run.Size(in) <= run.MaxPayload }

// packAbove is the size from which an input's state is compressed. A smaller one stays readable in the Web UI.
const packAbove = 128 << 10

// plainInput is an Input without its methods.
type plainInput Input

type packedInput struct {
	plainInput
	// Packed holds Progress as gzipped JSON. Ids and votes repeat a lot, so it takes about a tenth of the room.
	Packed []byte `json:"packed,omitempty"`
}
