package session

import (
	"cmp"
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

// surface is the list of messages that the model sees. Nodes are stored by seq and linked by position,
// so that replacing some costs no search through the rest. Node 0 closes the ring.
type surface struct {
	nodes   []surfaceNode
	toolIDs []identity
}

type surfaceNode struct {
	seq            int64
	id, rest       identity // of a tool result: its message id, and all else but its content
	previous, next int32
	row            int32
	tools          int32 // where its results, and then its calls, start in toolIDs
	results, calls int32
	isResult       bool
	silent         bool // an empty answer, which the model never sees
	replaced       bool
}

// readSources loads the row's sourceEventSeqs, and reports whether they are distinct earlier events.
func (c *Checker) readSources(r *row) bool {
	c.sources = c.sources[:0]
	for item := range r.sources.Items() {
		seq, ok := item.Int()
		if !ok || seq < 0 || seq >= c.Events {
			return false
		}
		c.sources = append(c.sources, seq)
	}
	c.sorted = append(c.sorted[:0], c.sources...)
	slices.Sort(c.sorted)
	if len(slices.Compact(c.sorted)) < len(c.sources) {
		return false
	}
	return !r.sources.Exists() || len(c.sources) > 0 || r.sources.Kind() == jsontape.Array && r.is("assistant/message")
}

// show applies a valid message's surfaceOp. A result that the Harness had to name takes the id of the one it replaces.
func (c *Checker) show(r *row, message jsontape.Value, named bool) Problem {
	s, content := &c.surface, message.Get("content")
	node := surfaceNode{seq: c.Events, row: int32(c.rows), isResult: r.is("tool/result"), silent: r.is("assistant/message")}
	if node.isResult {
		id, output := message.Get("id"), onlyItem(content).Get("content")
		if node.id = c.ids.of(id); c.bySpelling {
			node.rest = c.ids.spelling(r.data, output)
		} else {
			node.rest = c.ids.deep(r.data, 0, id, output)
		}
	}

	var shadowed []int32
	if !r.surfaceOp.Is("append") {
		var problem Problem
		if shadowed, problem = s.shadowedBy(r.surfaceOp, c.sorted); problem != "" {
			return problem
		}
		if original := s.nodes[shadowed[0]]; node.isResult {
			if named {
				node.id = original.id
			}
			if len(shadowed) > 1 || !original.isResult {
				return BadReplace
			}
			if node.id != original.id || node.rest != original.rest {
				return ResultRewritten
			}
		}
	}

	node.tools = int32(len(s.toolIDs))
	for block := range content.Items() {
		if node.silent = false; block.Get("type").Is("tool-result") {
			s.toolIDs, node.results = append(s.toolIDs, c.ids.of(block.Get("toolCallId"))), node.results+1
		}
	}
	for block := range content.Items() {
		if r.is("assistant/message") && block.Get("type").Is("tool-call") {
			s.toolIDs, node.calls = append(s.toolIDs, c.ids.of(block.Get("id"))), node.calls+1
		}
	}
	return s.add(node, shadowed)
}

// shadowedBy lists the nodes that a replacement covers, all of which must be among its sources.
func (s *surface) shadowedBy(op jsontape.Value, sources []int64) (shadowed []int32, problem Problem) {
	if !op.HasExactly("op", "start", "end") || !op.Get("op").Is("replace") || !op.Get("start").IsInt(0) || !op.Get("end").IsInt(0) {
		return nil, BadSurfaceOp
	}
	start, _ := op.Get("start").Int()
	end, _ := op.Get("end").Int()
	first, found := slices.BinarySearchFunc(s.nodes, start, func(node surfaceNode, seq int64) int { return cmp.Compare(node.seq, seq) })
	if !found || s.nodes[first].replaced {
		return nil, BadReplace
	}
	for at := int32(first); at != 0; at = s.nodes[at].next {
		if _, cited := slices.BinarySearch(sources, s.nodes[at].seq); !cited {
			break
		}
		if shadowed = append(shadowed, at); s.nodes[at].seq == end {
			return shadowed, ""
		}
	}
	return nil, BadReplace
}

// add puts a node in the place of the shadowed ones, or else at the end.
func (s *surface) add(node surfaceNode, shadowed []int32) Problem {
	if len(s.nodes) > MaxMessages || len(s.toolIDs) > MaxMessages {
		return TooLarge
	}
	node.previous = s.nodes[0].previous
	if len(shadowed) > 0 {
		node.previous, node.next = s.nodes[shadowed[0]].previous, s.nodes[shadowed[len(shadowed)-1]].next
	}
	for _, at := range shadowed {
		s.nodes[at].replaced = true
	}
	at := int32(len(s.nodes))
	s.nodes[node.previous].next, s.nodes[node.next].previous = at, at
	s.nodes = append(s.nodes, node)
	return ""
}

// pairTools applies the model API's rule: the results of a message's calls come straight after it.
func (s *surface) pairTools() (Problem, int) {
	waiting := map[identity]bool{}
	var caller int
	for at := s.nodes[0].next; at != 0; at = s.nodes[at].next {
		node := &s.nodes[at]
		if !node.silent && node.results == 0 && len(waiting) > 0 {
			break
		}
		ids := s.toolIDs[node.tools:]
		for _, result := range ids[:node.results] {
			if !waiting[result] {
				return OrphanResult, int(node.row)
			}
			delete(waiting, result)
		}
		for _, call := range ids[node.results : node.results+node.calls] {
			waiting[call], caller = true, int(node.row)
		}
	}
	if len(waiting) > 0 {
		return OrphanCall, caller
	}
	return "", 0
}
