package tasklist

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/sys/lazy"

	"github.com/tidwall/gjson"
)

// A Kiro list numbers its boxes as an outline. The leaves are the tasks, and a parent only groups them. The numbers
// decide what is whose child, since children are often not indented. The order is that of the file, unless the file
// ends in a JSON block of waves. cc-sdd adds "(P)" for tasks that may run together, and "_Depends: 1.2_".

var (
	kiroCue     = lazy.Regexp(`^[*_]+(?:Requirements|Depends):|^\d+\.\d+ \(P\)`)
	kiroNeeds   = lazy.Regexp(`(?im)(?:^\W*|_)Depends(?: on)?:[*_ ]*((?:\d+(?:\.\d+)*[, ]*)+)`)
	kiroNumbers = lazy.Regexp(`\d+(?:\.\d+)*`)
)

func claimsKiro(d *document) int {
	line := claimsOpenSpec(d)
	hasParents := slices.ContainsFunc(d.boxes(), func(b *block) bool {
		number := numberOf(b.first())
		return number != "" && !strings.Contains(number, ".")
	})
	if line == 0 || !hasParents && d.firstMatch(kiroCue) == 0 {
		return 0
	}
	return line
}

func readKiro(d *document) (reading, error) {
	r := reading{impliesOrder: true}
	entries := d.kiroEntries()
	var parents []*draft
	for i, t := range entries {
		parents = slices.DeleteFunc(parents, func(parent *draft) bool { return !isChild(t, parent) })
		if i+1 < len(entries) && isChild(entries[i+1], t) {
			t.phase = &heading{line: line{words: t.Title}}
			parents = append(parents, t)
			if slices.ContainsFunc(t.boxes, func(b box) bool { return b != d.lines[t.line-1].box }) {
				d.warn(t.line, "the open boxes of this parent have no number, so they are not run")
			}
			continue
		}
		t.inherit(parents)
		r.drafts = append(r.drafts, t)
	}
	waves, err := d.cutWaves()
	d.shareContext(&r)
	d.warnOfChecks()
	r.drafts = joinTestsFirst(r.drafts)
	if waves == nil {
		inTurn(r.drafts)
	} else {
		inWaves(r.drafts, waves)
	}
	return r, err
}

// kiroEntries returns a draft for each numbered box, parents too, however it is indented.
func (d *document) kiroEntries() (entries []*draft) {
	for _, b := range d.withLooseDetails() {
		for rest := b.lines; len(rest) > 0; {
			length := 1
			for length < len(rest) && numberOf(rest[length]) == "" {
				length++
			}
			t := itemDraft(rest[:length], b.under)
			t.Key, t.isParallel = numberOf(rest[0]), strings.Contains(t.Title, "(P)")
			if strings.Contains(t.Key, ".") {
				t.phase = b.under // unless a parent turns up
			}
			for _, m := range kiroNeeds().FindAllStringSubmatch(t.Body, -1) {
				t.needs = append(t.needs, kiroNumbers().FindAllString(m[1], -1)...)
			}
			entries, rest = append(entries, t), rest[length:]
		}
	}
	return entries
}

// withLooseDetails returns the blocks that are work, each with the bullets that follow it and have lost their indent.
func (d *document) withLooseDetails() (work []block) {
	for i, b := range d.blocks {
		switch {
		case b.isNumberedWork():
			b.isTask = true
			work = append(work, block{lines: slices.Clone(b.lines), under: b.under})
		case b.first().isItem && i > 0 && d.blocks[i-1].isTask:
			b.isTask = true
			work[len(work)-1].lines = append(work[len(work)-1].lines, b.lines...)
		}
	}
	return work
}

func isChild(t, parent *draft) bool {
	return parent.Key != "" && strings.HasPrefix(t.Key, parent.Key+".")
}

// inherit gives a leaf what its parents say: their text, their dependencies, and whether they are optional.
func (t *draft) inherit(parents []*draft) {
	for _, parent := range parents {
		t.Context = paragraphs(t.Context, "This task is a part of: "+parent.Body)
		t.names = append(t.names, parent.Key)
		t.needs = append(t.needs, parent.needs...)
		t.phase = parent.phase
		if parent.isOptional {
			t.makeOptional()
		}
	}
	t.noteTests(t.Body)
}

// cutWaves returns the numbers of the tasks in each wave, and keeps their block out of the context.
func (d *document) cutWaves() (waves [][]string, err error) {
	for _, b := range d.blocks {
		var quoted []line
		for _, l := range b.lines {
			if l.isQuoted && !strings.HasPrefix(l.words, "```") {
				quoted = append(quoted, l)
			}
		}
		code := textOf(quoted)
		if b.isTask || !strings.Contains(code, `"waves"`) {
			continue
		}
		if !gjson.Valid(code) {
			return nil, refuse(quoted[0].number, "the block of waves is not valid JSON", "correct it, or take it out")
		}
		b.isTask = true
		for _, wave := range gjson.Get(code, "waves").Array() {
			if wave.IsObject() {
				wave = wave.Get("tasks")
			}
			waves = append(waves, ids(wave))
		}
	}
	return waves, nil
}

// inWaves makes each task wait for the wave before its own. A task in no wave, such as a checkpoint, waits for all that
// stands above it, and the later waves below it wait for it.
func inWaves(drafts []*draft, waves [][]string) {
	waveOf := map[string]int{}
	for i, wave := range waves {
		for _, number := range wave {
			waveOf[number] = i + 1
		}
	}
	members := make([][]*draft, len(waves)+1)
	var above []*draft
	var checkpoint *draft
	latest, latestAtCheckpoint := 0, 0
	for _, t := range drafts {
		wave := waveOf[t.Key]
		for _, name := range t.names {
			wave = cmp.Or(wave, waveOf[name])
		}
		members[wave], latest = append(members[wave], t), max(latest, wave)
		switch {
		case wave == 0:
			t.after = append(t.after, above...)
		case checkpoint != nil && wave > latestAtCheckpoint:
			t.after = append(t.after, checkpoint)
		}
		switch {
		case t.isOptional:
		case wave == 0:
			above, checkpoint, latestAtCheckpoint = []*draft{t}, t, latest
		default:
			above = append(above, t)
		}
	}
	var earlier []*draft
	for _, wave := range members[1:] {
		for _, t := range wave {
			t.after = append(t.after, earlier...)
		}
		if needed := slices.DeleteFunc(wave, func(t *draft) bool { return t.isOptional }); len(needed) > 0 {
			earlier = needed
		}
	}
}
