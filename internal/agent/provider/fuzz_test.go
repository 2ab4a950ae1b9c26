package provider

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// FuzzStreams holds every adapter to this: whatever a CLI prints, it is read, and only a closing event makes a success.
func FuzzStreams(f *testing.F) {
	for _, seed := range []string{
		`{"type":"assistant","session_id":"s","message":{"id":"m","content":[{"type":"tool_use","name":"Read","input":{}}],"usage":{"input_tokens":1}}}` +
			"\n" + `{"type":"result","is_error":false,"result":"{}","total_cost_usd":1}`,
		`{"type":"thread.started","thread_id":"t"}` + "\n" + `{"type":"turn.failed","error":{"message":"You've hit your usage limit. Try again at 9:18 AM."}}`,
		`{"type":"user","sessionId":"s","cwd":"/","message":{"content":"hi"}}` + "\n" + `{"type":"event_msg","payload":{"type":"task_complete"}}`,
		`{"type":"step_finish","part":{"reason":"stop","tokens":{"input":1}}}` + "\n" + `{"event":"result","result":{"status":"SUCCESS"}}`,
		"prose {\"usage\": {\"inputTokens\": 1}} \xff\xfe",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		for _, name := range append([]string{Command}, Vendors...) {
			adapter, _ := Lookup(name)
			exit := proc.Exit{Ending: proc.TimedOut}
			transcript, err := adapter.Read(bytes.NewReader(stream), exit)
			require.NoError(t, err)
			require.True(t, transcript.Final || Conclude(transcript, exit, "").Code != "")
			if usage := transcript.Usage; usage != nil {
				cost, _ := usage.Cost()
				require.True(t, usage.InputTokens >= 0 && usage.OutputTokens >= 0 && cost >= 0, "usage that would pay back into a budget")
			}
			adapter.Describe(stream)
			if cli, keeps := adapter.(recordReader); keeps {
				require.Contains(t, []run.Grant{run.GrantRead, run.GrantEdit, run.GrantFull}, cli.readRecord(bytes.NewReader(stream), func(string) bool { return true }).Grant)
			}
		}
	})
}

func TestALineTooLongIsPassedOver(t *testing.T) {
	long := strings.NewReader(`{"type":"user","text":"` + strings.Repeat("x", text.MaxLine) + "\"}\n")
	transcript, err := claude{}.Read(io.MultiReader(long, strings.NewReader(`{"type":"result","result":"{}"}`)), proc.Exit{})
	require.ErrorIs(t, err, errLongLine)
	require.Equal(t, "{}", transcript.Text)
}
