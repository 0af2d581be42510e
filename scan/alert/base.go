package alert

// This file works out which alerts the base of a change would have had.

import (
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/change"
)

// atBase moves alerts to the base. Those of one rule on one line make one finding, so
// if the change opens a way to one of them, none is there to pass it off as old.
func (s Source) atBase(alerts []Alert, base *source.Tree) (moved []Alert) {
	type fault struct {
		rule, path string
		line       int
	}
	opened, p := map[fault]bool{}, &placer{tree: base}
	for _, a := range alerts {
		sink, hadWay := a.Place, false
		if a.Unplaced != "" || !s.moveBack(&a.Place) {
			continue
		}
		if a.Flow, hadWay = s.flowAtBase(a.Flow, sink, p); hadWay {
			moved = append(moved, a)
		} else {
			opened[fault{a.Rule, a.Path, a.Line}] = true
		}
	}
	return slices.DeleteFunc(moved, func(a Alert) bool { return opened[fault{a.Rule, a.Path, a.Line}] })
}

// flowAtBase reports whether the base had a flow's way: its source, and each of its steps from one
// function to another. A step within a function may be new, since the verifier reads all of that.
func (s Source) flowAtBase(flow []Place, sink Place, base *placer) (old []Place, had bool) {
	way := append(slices.Clip(flow), sink)
	for i, step := range flow {
		if s.moveBack(&step) {
			old = append(old, step)
			continue
		}
		var links []string // the other functions that it leads to or from
		for _, other := range way[max(i-1, 0) : i+2] {
			if name := s.functionAt(other); other.Path != step.Path || name != s.functionAt(step) {
				links = append(links, name[strings.LastIndexByte(name, '.')+1:])
			}
		}
		file := s.Change.File(step.Path)
		if line := formerLine(file, step.Line, links); line != 0 {
			if at, err := base.find(Place{Path: file.OldPath, Line: line}, -1); err == nil {
				old = append(old, at)
			}
		} else if i == 0 || len(links) > 0 {
			return nil, false
		}
	}
	return old, true
}

func (s Source) functionAt(at Place) string {
	doc, err := s.Head.Doc(at.Path)
	if err != nil {
		return ""
	}
	block, _ := doc.BlockAt(at.Line)
	return block.Name
}

// formerLine finds the line that an added one is an edit of, or 0. That was removed in its
// place and function, begins with the same word, and names each of the links that it does.
func formerLine(file *change.File, line int, links []string) int {
	if file.Before == nil || file.After == nil {
		return 0
	}
	first, last := file.Replaced(line, line)
	now := source.Words(file.After.Code(line))
	block, _ := file.After.BlockAt(line)
	for old := first; old <= last; old++ {
		was := source.Words(file.Before.Code(old))
		oldBlock, _ := file.Before.BlockAt(old)
		isGained := func(name string) bool { return slices.Contains(now, name) && !slices.Contains(was, name) }
		if len(was) > 0 && len(now) > 0 && was[0] == now[0] && oldBlock.Name == block.Name && !slices.ContainsFunc(links, isGained) {
			return old
		}
	}
	return 0
}

// moveBack takes a line that the change adds for one with the same code that it removes.
func (s Source) moveBack(at *Place) bool {
	file := s.Change.File(at.Path)
	if file == nil {
		return true
	} else if file.Before == nil || file.After == nil {
		return false
	}
	old := file.OldLine(at.Line)
	for line := 1; old == 0 && line <= file.Before.Lines(); line++ {
		if file.Removes(line, line) && file.Before.Essence(line) == file.After.Essence(at.Line) {
			old = line
		}
	}
	if old != 0 {
		at.Path, at.Line, at.Column = file.OldPath, old, min(at.Column, len(file.Before.Text(old, old))-1)
	}
	return old != 0
}
