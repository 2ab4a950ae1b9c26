package proc

import (
	"encoding/binary"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// The filter runs in an interpreter here, since the kernel's own Landlock may already close what it closes.
func TestTheFilterForOldKernels(t *testing.T) {
	t.Parallel()
	raw, err := callFilter(unix.AF_NETLINK)
	require.NoError(t, err)
	program, _ := bpf.Disassemble(raw)
	vm, err := bpf.NewVM(program)
	require.NoError(t, err)
	native := auditArch[runtime.GOARCH]
	for name, test := range map[string]struct {
		arch, call, first, second uint32
		want                      bpf.RetConstant
	}{
		"read":          {native, unix.SYS_READ, 0, 0, allow},
		"netlink":       {native, unix.SYS_SOCKET, unix.AF_NETLINK, unix.SOCK_RAW, allow},
		"UDP":           {native, unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_DGRAM, deny},
		"Unix socket":   {native, unix.SYS_SOCKET, unix.AF_UNIX, unix.SOCK_STREAM, deny},
		"stream pair":   {native, unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC, allow},
		"datagram pair": {native, unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM, deny},
		"keyring":       {native, unix.SYS_KEYCTL, 0, 0, absent},
		"io_uring":      {native, unix.SYS_IO_URING_SETUP, 0, 0, absent},
		"x32":           {native, x32Calls | unix.SYS_READ, 0, 0, absent},
		"32 bits":       {unix.AUDIT_ARCH_I386, unix.SYS_READ, 0, 0, absent},
	} {
		data := make([]byte, 64) // the interpreter reads it as big-endian
		binary.BigEndian.PutUint32(data[callArch:], test.arch)
		binary.BigEndian.PutUint32(data[callNumber:], test.call)
		binary.BigEndian.PutUint32(data[firstArgument:], test.first)
		binary.BigEndian.PutUint32(data[secondArgument:], test.second)
		verdict, err := vm.Run(data)
		require.NoError(t, err)
		require.EqualValues(t, test.want.Val, verdict, name)
	}
}
