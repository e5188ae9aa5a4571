package yamlfile

import "strings"

// The deepest nesting that js-yaml reads, and our own limit for yaml 2.
const (
	maxPatchDepth = 100
	maxDepth      = 1000
)

// yaml 2 refuses a longer key unless it is written with "? ".
const maxSettingsKey = 1024

// layout follows indentation and brackets. That decides where a scalar ends, and
// shows the exact place of a fault, which yaml.v3 does not.
type layout struct {
	levels []level
	flows  []flowLevel

	nodeStart    int  // first token of the node being read
	nodeTab      int  // a tab before nodeStart, or -1
	mayBeKey     bool // the node at nodeStart stands where a block mapping can start
	compact      bool // a block collection can start at the next token
	dedented     bool // this line closed a level
	needsColon   int  // start of a line that can only be a key, or -1
	onMarkerLine int  // one more than the start of the --- line
}

// level is an open block collection.
type level struct {
	column   int
	list     bool
	explicit bool // a "? " key waits for its colon
}

// flowLevel is an open bracket.
type flowLevel struct {
	start   int
	outer   int  // nodeStart of the collection itself
	paired  bool // the current entry has its colon
	escaped bool // a line inside went back to the enclosing indentation
}

// margin is the column of the innermost block collection.
func (l *layout) margin() int {
	if len(l.levels) == 0 {
		return -1
	}
	return l.levels[len(l.levels)-1].column
}

// complete reports whether the last token ended a value.
func (a *adapter) complete() bool {
	kind := a.last().kind
	return kind == tokenPlain || kind == tokenQuoted || kind == tokenAlias || kind == tokenClose
}

func (a *adapter) afterProperty() bool {
	kind := a.last().kind
	return kind == tokenTag || kind == tokenAnchor
}

func (a *adapter) writeLine(indent int) {
	a.out = append(a.out, '\n')
	a.writeSpaces(indent)
}

func (a *adapter) writeSpaces(n int) {
	for range n {
		a.out = append(a.out, ' ')
	}
}

// placeToken writes the space that goes before the next token.
func (a *adapter) placeToken() {
	switch {
	case len(a.flows) > 0:
		a.placeInFlow()
	case a.fresh:
		a.beginBlockLine()
	case a.resumesBlock():
		a.lineStart = a.pos - a.indent
		a.beginBlockLine()
		a.fresh = true
	default:
		a.writeSpaces(max(1, a.pos-a.last().end))
	}
}

// resumesBlock knows that js-yaml lets an entry follow, on the same line, a value
// that ends on a line of its own with too little indentation.
func (a *adapter) resumesBlock() bool {
	return a.dialect == Patch && a.complete() && a.nodeStart < a.lineStart && a.indent <= a.margin() &&
		a.tab < 0 && a.text[a.pos] != ':'
}

func (a *adapter) placeInFlow() {
	f := &a.flows[len(a.flows)-1]
	c := a.text[a.pos]
	closing := c == ']' || c == '}'
	if a.fresh && a.indent <= a.margin() {
		f.escaped = !closing
		if a.dialect == Settings && (!closing || a.indent < a.margin() || len(a.flows) > 1) {
			a.failLine(a.pos, ReasonIndent)
		}
	}
	if a.fresh {
		a.writeLine(a.margin() + 1)
	}
	a.writeSpaces(1)
	// yaml 2 lets a key in braces span lines; yaml.v3 does only after "? ".
	explicit := c == '?' && a.boundaryAt(a.pos+1)
	if a.dialect == Settings && a.text[f.start] == '{' && a.startsEntry() && !closing && !explicit {
		a.out = append(a.out, "? "...)
	}
}

func (a *adapter) startsEntry() bool {
	return a.last().kind == tokenOpen || a.last().kind == tokenComma
}

func (a *adapter) beginBlockLine() {
	a.finishLayout()
	a.dedented = a.margin() > a.indent
	for a.margin() > a.indent {
		a.levels = a.levels[:len(a.levels)-1]
	}
	switch {
	case a.indent == a.margin():
		a.needsColon = a.pos
	case len(a.levels) == 0 && a.complete() && !a.dedented:
		a.failAfterValue()
	case a.complete() || a.dedented:
		a.failLine(a.pos, ReasonIndent)
	}
	a.compact = a.dialect == Patch || a.onMarkerLine != a.lineStart+1
	a.writeLine(a.indent)
}

// finishLayout refuses what is still open when a line or the document ends.
func (a *adapter) finishLayout() {
	if n := len(a.flows); n > 0 {
		a.fail(a.flows[n-1].start, a.flows[n-1].start+1, ReasonOpenBracket)
	}
	if a.needsColon >= 0 {
		a.failLine(a.needsColon, ReasonNoColon)
	}
}

// failAfterValue relies on the first fault being the one that is kept.
func (a *adapter) failAfterValue() {
	if last := a.last(); len(a.levels) == 0 && last.kind == tokenClose && a.text[last.start] == ']' {
		a.failLine(a.pos, ReasonAfterList)
	}
	a.failLine(a.pos, ReasonAfterValue)
}

func (a *adapter) beginNode() {
	switch {
	case len(a.flows) > 0:
		if a.complete() {
			a.fail(a.pos, a.pos+1, ReasonComma)
		}
		if !a.afterProperty() {
			a.nodeStart = a.pos
		}
	case a.complete() && !a.fresh:
		a.failAfterValue()
	case a.fresh || !a.afterProperty():
		a.nodeStart, a.nodeTab, a.mayBeKey = a.pos, a.tab, a.compact
		// js-yaml lets a key with a tag or an anchor start a mapping in mid-line,
		// so "key: !!js a ? b : c" is a mapping to it.
		if c := a.text[a.pos]; a.dialect == Patch && !a.compact && a.tab < 0 && (c == '!' || c == '&') {
			a.mayBeKey = true
			a.writeLine(a.pos - a.lineStart)
		}
		a.compact = false
	}
}

// enterLevel notes an entry of a block collection that starts at start.
func (a *adapter) enterLevel(start, tab int, list bool) {
	if tab >= 0 {
		a.fail(tab, tab+1, ReasonTab)
	}
	a.needsColon = -1
	col, top := start-a.lineStart, len(a.levels)-1
	switch {
	case col > a.margin(), list && !a.levels[top].list && !a.complete() && !a.dedented:
		a.levels = append(a.levels, level{column: col, list: list})
		a.checkDepth()
	case list == a.levels[top].list:
	case list:
		a.failLine(start, ReasonStrayDash)
	case top > 0 && a.levels[top-1].column == col:
		a.levels = a.levels[:top]
	default:
		a.failLine(start, ReasonNoDash)
	}
}

func (a *adapter) checkDepth() {
	if a.err == nil {
		a.err = depthFault(a.dialect, len(a.levels)+len(a.flows), a.pos)
	}
}

func depthFault(d Dialect, depth, at int) *SyntaxError {
	switch {
	case d == Patch && depth > maxPatchDepth:
		return refuse(at, at, ReasonTooDeep)
	case depth > maxDepth:
		return overLimit(at, at, ReasonTooDeep)
	}
	return nil
}

func (a *adapter) dash() {
	if len(a.flows) > 0 || !a.compact {
		if a.complete() {
			a.failAfterValue()
		}
		a.fail(a.pos, a.pos+1, ReasonStrayDash)
		return
	}
	a.enterLevel(a.pos, a.tab, true)
	a.emit(tokenDash, a.pos+1, "-")
}

func (a *adapter) question() {
	switch {
	case len(a.flows) > 0 && a.startsEntry() && (a.dialect == Settings || a.spaceAt(a.pos+1)):
	case len(a.flows) == 0 && a.compact:
		a.enterLevel(a.pos, a.tab, false)
		a.levels[len(a.levels)-1].explicit = true
	default:
		a.fail(a.pos, a.pos+1, ReasonReserved)
	}
	a.emit(tokenQuestion, a.pos+1, "?")
}

func (a *adapter) colon() {
	switch {
	case len(a.flows) > 0:
		a.flowColon()
	case a.compact:
		a.leadingColon()
	default:
		a.keyColon()
	}
	a.emit(tokenColon, a.pos+1, ":")
}

// emptyKey spells out a key that is left out, as yaml.v3 needs one.
func (a *adapter) emptyKey() { a.emit(tokenPlain, a.pos, standIn) }

func (a *adapter) flowColon() {
	f := &a.flows[len(a.flows)-1]
	if f.paired && a.nodeStart < a.lineStart {
		a.failLine(a.skipBlanks(a.lineStart), ReasonComma)
	} else if f.paired {
		a.fail(a.pos, a.pos+1, ReasonColonInValue)
	}
	f.paired = true
	if a.startsEntry() || a.last().kind == tokenQuestion {
		a.emptyKey()
	}
}

func (a *adapter) leadingColon() {
	a.enterLevel(a.pos, a.tab, false)
	top := &a.levels[len(a.levels)-1]
	if !top.explicit {
		if a.dialect == Patch {
			a.fail(a.pos, a.pos+1, ReasonBadKey)
		}
		a.emptyKey()
		a.compact = false
	}
	top.explicit = false
}

func (a *adapter) keyColon() {
	spansLines := a.nodeStart < a.lineStart
	switch {
	case a.last().kind == tokenColon, !spansLines && !a.mayBeKey:
		a.fail(a.pos, a.pos+1, ReasonColonInValue)
	case spansLines && a.mayBeKey && !strings.ContainsAny(a.text[a.nodeStart:a.nodeStart+1], "!&"):
		a.failLine(a.nodeStart, ReasonNoColon)
	case spansLines:
		a.failLine(a.skipBlanks(a.lineStart), ReasonIndent)
	case a.dialect == Settings && utf16Length(a.text[a.nodeStart:a.pos]) > maxSettingsKey:
		a.fail(a.nodeStart, a.pos, ReasonBadKey)
	default:
		a.enterLevel(a.nodeStart, a.nodeTab, false)
		a.levels[len(a.levels)-1].explicit = false
		a.writeSpaces(1)
	}
}

func (a *adapter) openFlow() {
	a.flows = append(a.flows, flowLevel{start: a.pos, outer: a.nodeStart})
	a.checkDepth()
	a.emit(tokenOpen, a.pos+1, a.text[a.pos:a.pos+1])
}

func (a *adapter) comma() {
	if a.startsEntry() {
		a.fail(a.pos, a.pos+1, ReasonComma)
	}
	a.endFlowEntry()
	a.flows[len(a.flows)-1].paired = false
	a.emit(tokenComma, a.pos+1, ",")
}

func (a *adapter) endFlowEntry() {
	if a.last().kind == tokenQuestion {
		a.emptyKey()
	}
}

func (a *adapter) closeFlow() {
	f := a.flows[len(a.flows)-1]
	if (a.text[f.start] == '[') != (a.text[a.pos] == ']') {
		a.fail(f.start, f.start+1, ReasonOpenBracket)
	}
	a.endFlowEntry()
	a.flows, a.nodeStart = a.flows[:len(a.flows)-1], f.outer
	a.emit(tokenClose, a.pos+1, a.text[a.pos:a.pos+1])
}
