package proc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

const (
	// These are offsets in the kernel's seccomp_data, on a little-endian machine.
	callNumber, callArch, firstArgument, secondArgument = 0, 4, 16, 24
	// x32Calls is the first number of the calls of amd64's second interface.
	x32Calls       = 0x40000000
	socketTypeMask = 0xf
)

var (
	auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}
	// keyringCalls reach the keys that the kernel keeps for the user, which no namespace hides.
	keyringCalls = []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}

	allow = bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	deny  = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}
	// absent makes a program fall back as on a kernel without the call.
	absent = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
)

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }

// when runs a block, which must end in a verdict, if the loaded value is the given one.
func when(value uint32, block ...bpf.Instruction) []bpf.Instruction {
	jump := bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipFalse: uint8(len(block))}
	return append([]bpf.Instruction{jump}, block...)
}

// onlyIf allows the call if the loaded value is one of these.
func onlyIf(values ...uint32) []bpf.Instruction {
	var block []bpf.Instruction
	for _, value := range values {
		block = append(block, when(value, allow)...)
	}
	return append(block, deny)
}

// callFilter is the seccomp filter of a tight sandbox. Of the sockets, it allows only the given families.
func callFilter(families ...uint32) ([]bpf.RawInstruction, error) {
	arch, known := auditArch[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("synod cannot isolate a command on %s, only on amd64 and arm64", runtime.GOARCH)
	}
	program := []bpf.Instruction{
		load(callArch), bpf.JumpIf{Cond: bpf.JumpEqual, Val: arch, SkipTrue: 1}, absent,
		load(callNumber), bpf.JumpIf{Cond: bpf.JumpLessThan, Val: x32Calls, SkipTrue: 1}, absent,
	}
	for _, call := range keyringCalls {
		program = append(program, when(call, absent)...)
	}
	program = append(program, when(unix.SYS_IO_URING_SETUP, absent)...) // it opens sockets without the socket call
	program = append(program, when(unix.SYS_SOCKET, slices.Insert(onlyIf(families...), 0, load(firstArgument))...)...)
	if !slices.Contains(families, unix.AF_UNIX) { // one of a pair of datagram sockets could still send to any other
		pairs := []bpf.Instruction{load(secondArgument), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: socketTypeMask}}
		pairs = append(pairs, onlyIf(unix.SOCK_STREAM, unix.SOCK_SEQPACKET)...)
		program = append(program, when(unix.SYS_SOCKETPAIR, pairs...)...)
	}
	return bpf.Assemble(append(program, allow))
}

// isolateThread closes what Landlock leaves open: the sockets that it cannot restrict, the keyring, and root's powers.
func isolateThread(abi int) error {
	families := []uint32{unix.AF_NETLINK} // for listing the network's interfaces
	if abi >= abiSockets {
		families = append(families, unix.AF_UNIX)
	}
	filter, err := callFilter(families...)
	if err != nil {
		return err
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("install a seccomp filter: %w", errno)
	}
	return nil
}

// startInBubblewrap hands a tight sandbox's filter to bubblewrap through a pipe.
func (s Sandbox) startInBubblewrap(argv []string, attributes *os.ProcAttr) (*os.Process, error) {
	argv = s.wrap(argv, attributes.Env, attributes.Dir, "")
	if s.seesAll() {
		return os.StartProcess(argv[0], argv, attributes)
	}
	// These families end at the network namespace. Others, such as that of virtual machines, do not.
	filter, err := callFilter(unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK)
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	errWrite := binary.Write(writer, binary.NativeEndian, filter)
	if err := errors.Join(errWrite, writer.Close()); err != nil {
		return nil, err
	}
	argv = slices.Insert(argv, 1, "--seccomp", strconv.Itoa(len(attributes.Files)))
	attributes.Files = append(attributes.Files, reader)
	return os.StartProcess(argv[0], argv, attributes)
}
