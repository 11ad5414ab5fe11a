package loop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/runs"
)

// This file keeps the whole output of a failed verify, and lends it to the agent that is told of the failure.
//
// The output is kept with the run, and the agent gets a copy in a folder that it can read. The copy lasts only for that
// agent's step: a verify command that searches the tree must not find its own last output.

// Of a longer output, the file has the start and the end.
const (
	outputFileStart = 7 << 20
	outputFileEnd   = 1 << 20
)

// outputFile writes a command's output to a file of bounded size. A fault of the file never reaches the command.
type outputFile struct {
	path    string
	file    *os.File
	err     error
	written int
	end     child.Tail
}

// newOutputFile starts the file for a step of this kind, in place of that of the last such step.
func (l *loop) newOutputFile(kind journal.Kind) *outputFile {
	o := &outputFile{path: l.run.File(outputFileName(kind)), end: child.Tail{Limit: outputFileEnd}}
	if o.err = store.Remove(o.path); o.err == nil {
		o.file, o.err = store.Create(o.path)
	}
	return o
}

func outputFileName(kind journal.Kind) string { return string(kind) + "-output.txt" }

func (o *outputFile) Write(p []byte) (int, error) {
	fits := min(len(p), outputFileStart-o.written)
	if o.err == nil && fits > 0 {
		_, o.err = o.file.Write(p[:fits])
	}
	o.written += fits
	_, _ = o.end.Write(p[fits:]) // A Tail takes anything.
	return len(p), nil
}

// close finishes the file. It removes one that is not wanted, and one that a full disk has left incomplete.
func (o *outputFile) close(isWanted bool) {
	if o.file == nil {
		return
	}
	end := o.end.String()
	if dropped := o.end.Dropped(); dropped > 0 {
		end = fmt.Sprintf("\n[%d bytes are left out]\n%s", dropped, end)
	}
	_, err := o.file.WriteString(end)
	if errors.Join(o.err, err, o.file.Close()) != nil || !isWanted {
		_ = store.Remove(o.path) // The next such step tries again.
	}
}

// lentFolder is where the agent of the current step finds its copies. Some hosts read nothing above the folder that
// they start in, and Gemini nothing that git ignores, so a host that can be given a folder gets one outside the tree.
func (l *loop) lentFolder() string {
	step := l.run.Steps[len(l.run.Steps)-1]
	if l.agents[step.Agent].TakesFolder() {
		return l.lentOutsideTree()
	}
	return l.lentInTree()
}

func (l *loop) lentOutsideTree() string { return l.run.File("output") }

// lentInTree is in the folder that git and the checkpoints pass over.
func (l *loop) lentInTree() string { return runs.InTree(l.run.Root).Path("scratch", "output") }

// lendOutput copies the output of the last step of a kind to lentFolder, and returns the copy's path. If it
// cannot, it returns "", and the agent makes do with the failures in its prompt.
func (l *loop) lendOutput(kind journal.Kind) string {
	output, err := store.ReadFile(l.run.File(outputFileName(kind)), 2*outputFileStart)
	if err != nil || len(output) == 0 {
		return ""
	}
	path := filepath.Join(l.lentFolder(), outputFileName(kind))
	if runs.Hide(l.run.Root) != nil || store.WriteFile(path, []byte(validText(string(output))), 0o644) != nil {
		return ""
	}
	return path
}

// takeBackOutputs removes the copies that lendOutput has made.
func (l *loop) takeBackOutputs() {
	// What stays is hidden from git, and the next step tries again.
	_ = errors.Join(os.RemoveAll(l.lentInTree()), os.RemoveAll(l.lentOutsideTree()))
}
