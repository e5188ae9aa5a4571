package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"dsh-doctor/internal/lab"
)

func benchNpm(p *lab.Program) {
	fmt.Printf("scan --profile web through the launcher; medians of %d interleaved runs\n", scanRounds)
	release, err := lab.Pack(p.TempDir())
	if err != nil {
		p.Fatalf("packing: %v", err)
	}
	home := usedHome(p, workingPlugins(3))
	launcher := installLauncher(p, home, release)

	scan := []string{"scan", "--profile", "web"}
	through := func(name, program string, args ...string) *contender {
		return &contender{name: name, command: func() *exec.Cmd { return home.Command(program, append(args, scan...)...) }}
	}
	direct := &contender{name: "the binary", command: func() *exec.Cmd { return p.Doctor(home, scan...) }}
	idle := &contender{name: "Node.js doing nothing", command: func() *exec.Cmd { return home.Command("node", "-e", "") }}
	launched := []*contender{
		through("the launcher", launcher),
		through("the launcher without execve", "node", "--require", home.WithoutExecve(), launcher),
		through("npx with the tarball", "npm", "exec", "--yes", "--", "file:"+release.Main),
	}
	race(p, append([]*contender{direct, idle}, launched...)...)

	t := newTable("command\twall\tCPU\tover the binary")
	for _, c := range []*contender{direct, idle} {
		t.row("%s\t%s\t%s\t", c.name, milliseconds(median(c.wall)), milliseconds(median(c.cpu)))
	}
	for _, c := range launched {
		t.row("%s\t%s\t%s\t+%s", c.name, milliseconds(median(c.wall)), milliseconds(median(c.cpu)), milliseconds(median(c.wall)-median(direct.wall)))
	}
	t.Flush()
}

func installLauncher(p *lab.Program, home *lab.Home, release lab.Release) string {
	prefix := filepath.Join(home.User, "npm")
	measure(p, home.Command("npm", "install", "--global", "--prefix", prefix, release.Main), 0)
	return filepath.Join(prefix, "bin", "dsh-doctor")
}
