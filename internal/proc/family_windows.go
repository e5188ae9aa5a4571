package proc

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"dsh-doctor/internal/lang"
)

// family is a job object, which no descendant can leave and which dies with us.
type family struct {
	root *os.Process
	job  windows.Handle
}

// jobAccounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type jobAccounting struct {
	_               [4]int64
	_, _            uint32
	activeProcesses uint32
	_               uint32
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	if err := throughInterpreter(cmd); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, lang.Errorf("create job object: %w", err)
	}
	// Suspended, so that it starts no child before it is in the job.
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	if err := resumeInJob(job, cmd.Process.Pid); err != nil {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(job)
		return nil, lang.Errorf("join job object: %w", err)
	}
	return &family{root: cmd.Process, job: job}, nil
}

func resumeInJob(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner
	pinner.Pin(&limits)
	defer pinner.Unpin()
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	root, err := windows.OpenProcess(
		windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.Close(root)
	if err := windows.AssignProcessToJobObject(job, root); err != nil {
		return err
	}
	// os/exec has closed the thread handle that ResumeThread would need.
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(root)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// terminate kills: Windows has no SIGTERM to ask with.
func (f *family) terminate() {
	_ = f.root.Kill() // Fails only if the root has exited.
}

// sweep waits for the killed to be gone, since they lock their files until then.
func (f *family) sweep() {
	_ = windows.TerminateJobObject(f.job, 1) // Closing the job kills too.
	var usage jobAccounting
	var pinner runtime.Pinner
	pinner.Pin(&usage)
	defer pinner.Unpin()
	for deadline := time.Now().Add(endLimit); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		err := windows.QueryInformationJobObject(f.job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&usage)), uint32(unsafe.Sizeof(usage)), nil)
		if err != nil || usage.activeProcesses == 0 {
			break
		}
	}
	_ = windows.CloseHandle(f.job)
}
